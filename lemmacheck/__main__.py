from lemmacheck.cli import main

main()
