#!/usr/bin/env bash
# Copies the library and the tests of checkpoints to a folder, and changes its tuning constants.
set -euo pipefail
copy=$1

mkdir -p "$copy"
rm -rf "${copy:?}"/{examples,include,lib,mk,src,tests}
cp -a Makefile examples include lib mk src tests "$copy"
find "$copy/tests/search" -type f ! -name checkpoints.c -delete

# Inserts text after the first match in a file of lib/, and fails if there is none.
insert() {
    local file=$copy/lib/$1 match=$2 text=$3
    grep -q "$match" "$file" || { echo "lib/$1 no longer has '$match'" >&2; exit 1; }
    sed -i "0,\|$match|s||& $text|" "$file"
}

insert belief/sampled/layout.c 'spacing = fmin(spacing,' '0.6 *'
insert belief/sampled/layout.c 'shortest_scale(belief) /' '2 /' # the default cells
insert belief/sampled/layout.c ' PLACE_SIDE =' '1.7 *'
insert belief/sampled/layout.c ' MERGE =' '0.5 *'
insert belief/sampled/layout.c 'DEFAULT_SAMPLES =' '2 *'
insert belief/exact/exact.h 'DEFAULT_REFINED_MAPS =' '16 + 0 *'
insert likelihood/likelihood.h ' FAINT =' '0.01 *' # the tiles
insert search/tuning.h 'NODES_BY_SENSOR =' '0.6 *'
insert search/mission.h 'MAX_CLAIMS =' '2 *'
