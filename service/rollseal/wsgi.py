"""The app, for `gunicorn -k gevent rollseal.wsgi:app` and for adding hooks and extensions."""

import os

from gevent import monkey

from rollseal.api.logs import start_logging
from rollseal.app import create_app
from rollseal.config import read_settings
from rollseal.errors import SettingsError
from rollseal.server.startup import prepare

# Unpatched, one waiting reader stops a worker. Preloaded, workers would share store connections.
if "gunicorn" in os.environ.get("SERVER_SOFTWARE", "") and not monkey.is_module_patched("socket"):
    raise SettingsError("Start gunicorn with `-k gevent`, and without `--preload`.")

start_logging()
_settings = read_settings()
prepare(_settings)
app = create_app(_settings)
