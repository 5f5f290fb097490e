# Reads C files and then Markdown files. Fails unless each ```c block is a run of whole lines of one
# of the C files, indentation aside, and each relative link names a file.

function complain(line, cause) {
    printf "%s:%d: %s\n", FILENAME, line, cause >"/dev/stderr"
    failed = 1
}

function is_excerpt(text,    file) {
    for (file in sources)
        if (index(sources[file] "\n", text "\n"))
            return 1
    return 0
}

function check_links(text,    folder, target) {
    folder = FILENAME
    sub("[^/]*$", "", folder)
    while (match(text, /\]\([^)]*\)/)) {
        target = substr(text, RSTART + 2, RLENGTH - 3)
        text = substr(text, RSTART + RLENGTH)
        sub(/#.*/, "", target)
        if (target !~ /:/ && system("test -e '" folder target "'"))
            complain(FNR, "this link leads nowhere: " target)
    }
}

{ sub(/^ +/, "") }

FILENAME ~ /\.c$/ {
    sources[FILENAME] = sources[FILENAME] "\n" $0
    next
}

/^```/ {
    if (opened && is_c && !is_excerpt(block))
        complain(opened, "this C block is not an excerpt of an example")
    opened = opened ? 0 : FNR
    is_c = /^```[cC]$/
    block = ""
    next
}

opened { block = block "\n" $0 }
!opened { check_links($0) }

END { exit failed }
