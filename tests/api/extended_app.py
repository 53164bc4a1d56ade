"""The app as a Flask developer would extend it. /seen gives what each addition has seen."""

import flask
import werkzeug
from flask import abort, request
from opentelemetry.instrumentation.flask import FlaskInstrumentor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from rollseal.wsgi import app

events, spans, tracing = [], InMemorySpanExporter(), TracerProvider()
tracing.add_span_processor(SimpleSpanProcessor(spans))
FlaskInstrumentor().instrument_app(app, tracer_provider=tracing, excluded_urls="seen")


@app.before_request
def log_in():
    events.append("before")
    werkzeug.Request(request.environ)  # as WSGI libraries do
    if "X-Peek" in request.headers:
        events.append(request.get_json()["notation"])
    if "X-Stranger" in request.headers:
        abort(int(request.headers["X-Stranger"]), "No such user")
    if "X-Crash" in request.headers:
        raise RuntimeError


@app.after_request
def stamp(response):
    events.append("after")
    response.headers.update({"access-control-allow-origin": "https://own.example"})
    response.set_cookie("visited", "yes")
    if "X-Peek" in request.headers and response.status_code == 201:
        response.set_data(flask.json.dumps({"total": response.json["result"]["total"]}))
    return response


def noting(event):
    return lambda *_, **__: events.append(event)


app.teardown_request(noting("teardown"))
app.teardown_appcontext(noting("context-teardown"))
flask.request_started.connect(noting("started"), app, weak=False)
flask.request_finished.connect(noting("finished"), app, weak=False)
flask.got_request_exception.connect(noting("exception"), app, weak=False)


@app.get("/seen")
def seen():
    """The events of the request before this one, and the spans since the last call."""
    previous = " ".join(events).split("started")[-2].split(" ")[1:-1]
    traced = [
        [span.name, span.attributes["http.status_code"]] for span in spans.get_finished_spans()
    ]
    spans.clear()
    return {"events": previous, "spans": traced, "url": flask.url_for("seen", _external=True)}
