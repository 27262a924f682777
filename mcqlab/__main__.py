from mcqlab.cli import main

main(prog_name="mcqlab")
