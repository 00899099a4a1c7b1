from semchange_assets.cli.main import main

main()
