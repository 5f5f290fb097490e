#include "commands.h"
#include "tool.h"

#include <errno.h>

static const char HELP[] =
    "Usage: migrad COMMAND ...\n\n"
    "  simulate SCENARIO           run a search in a simulated world\n"
    "  replay SCENARIO [LOG]       filter a log, and say where the team should go\n"
    "  calibrate SCENARIO LOG...   fit the sensors to the logs\n"
    "  pomdp solve MODEL           solve a POMDP\n"
    "  pomdp simulate MODEL POLICY estimate a policy's return\n"
    "  pomdp convert MODEL OUT     write a model as .POMDP or .pomdpx\n"
    "\nEach command takes --help. 'migrad --version' prints the version.\n";

int main(int argc, char **argv)
{
    const char *command = argc > 1 ? argv[1] : "";
    if (!strcmp(command, "simulate"))
        simulate(argc - 1, argv + 1);
    else if (!strcmp(command, "replay"))
        replay(argc - 1, argv + 1);
    else if (!strcmp(command, "calibrate"))
        calibrate(argc - 1, argv + 1);
    else if (!strcmp(command, "pomdp") && argc > 2 && !strcmp(argv[2], "solve"))
        pomdp_solve(argc - 2, argv + 2);
    else if (!strcmp(command, "pomdp") && argc > 2 && !strcmp(argv[2], "simulate"))
        pomdp_simulate(argc - 2, argv + 2);
    else if (!strcmp(command, "pomdp") && argc > 2 && !strcmp(argv[2], "convert"))
        pomdp_convert(argc - 2, argv + 2);
    else if (!strcmp(command, "--version"))
        printf("migrad %s\n", migrad_version());
    else if (!strcmp(argv[argc - 1], "--help") || !strcmp(command, "-h"))
        fputs(HELP, stdout);
    else if (!strcmp(command, "pomdp"))
        quit(BAD_USAGE, "pomdp is followed by solve, simulate or convert");
    else if (*command)
        quit(BAD_USAGE, "'%s' is not a command", command);
    else
        quit(BAD_USAGE, "no command given");
    if (fflush(stdout) || ferror(stdout))
        quit(BAD_INPUT, "cannot write the output: %s", strerror(errno));
    return 0;
}
