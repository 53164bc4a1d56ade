"""The HTTP API: routes, request schemas, errors and the OpenAPI document."""
