"""AppTest renders nothing for app.py itself, so it runs this."""

from app import main

main()
