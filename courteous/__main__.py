from courteous.cli import main

main()
