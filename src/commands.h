/* Each takes its own name as argv[0], and quits if it fails. */
#ifndef MIGRAD_COMMANDS_H
#define MIGRAD_COMMANDS_H

void simulate(int argc, char **argv);
void replay(int argc, char **argv);
void calibrate(int argc, char **argv);
void pomdp_solve(int argc, char **argv);
void pomdp_simulate(int argc, char **argv);
void pomdp_convert(int argc, char **argv);

#endif
