"""One module a suite. bench.py finds each by its file name and calls two functions:

add_options(parser: argparse.ArgumentParser) -> None
    adds the suite's own options, if it has any (the function may be left out);
run(options: argparse.Namespace, workspace: Workspace) -> bool
    prints the suite's tables, and returns whether every result was right.

options.ingot is the driver, options.runs the number of timed runs, and options.retime asks for
cached compiles to be made and timed again.
"""
