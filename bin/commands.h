/* The subcommands. NAME.c defines NAME_command, whose argv[0] is NAME. It returns the exit status.
 */
#ifndef BIN_COMMANDS_H
#define BIN_COMMANDS_H

#define COMMANDS(X)                                                               \
    X(compile, "compile a module to an object, a library, an image or a program") \
    X(run, "run a module or an image")                                            \
    X(package, "make release archives of a module, for several targets")          \
    X(inspect, "describe a module, an object or an image")                        \
    X(coverage, "report which lines of a module's source ran")                    \
    X(targets, "list the targets, or the CPUs and features of one")

#define DECLARE_COMMAND(name, summary) int name##_command(int argc, char **argv);
COMMANDS(DECLARE_COMMAND)
#undef DECLARE_COMMAND

#endif
