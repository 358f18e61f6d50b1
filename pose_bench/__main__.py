from pose_bench.cli import main

main()
