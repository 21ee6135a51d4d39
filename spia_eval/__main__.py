from spia_eval.cli import main

main()
