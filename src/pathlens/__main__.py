from pathlens.api.cli.app import main

main()
