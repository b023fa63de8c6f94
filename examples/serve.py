"""Serve a saved model over HTTP, to this computer only. It needs FastAPI and uvicorn.

    consonant fit examples/penguins.csv --target body_mass_g --out penguins.model
    python examples/serve.py penguins.model --port 8000

POST /predict takes one row as a JSON object, or several as an array of them.
"""

import argparse
import math
import socket
from typing import Annotated

import uvicorn
from fastapi import Body, FastAPI, HTTPException, Query
from fastapi.encoders import jsonable_encoder
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

import consonant as cn

HOST = "127.0.0.1"  # there is no password, so put a proxy with one in front before sharing it
MOST_ROWS = 10_000


def make_app(model, by=None):
    """A web application around a predictor. `by` is the key of each row's category, if any."""
    app = FastAPI(title="consonant")

    @app.exception_handler(RequestValidationError)
    def explain(request, error):
        """FastAPI's own answer repeats the request, and fails if that has a NaN."""
        problems = [f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors()]
        return JSONResponse({"detail": "; ".join(problems)}, status_code=422)

    @app.get("/")
    def describe():
        """The model's columns, and its promise."""
        return {"columns": list(model.feature_names_in_), "guarantee": str(model.guarantee)}

    # Not `async`, so that FastAPI gives each request a thread. Threads may share a predictor.
    @app.post("/predict")
    def predict(
        body: Annotated[object, Body()],
        alpha: Annotated[float, Query(gt=0, lt=1, description="The miss rate")] = 0.1,
    ):
        """Each row's prediction, and a region that misses at most `alpha` of the time."""
        rows = body if isinstance(body, list) else [body]
        if not all(isinstance(row, dict) for row in rows):
            raise HTTPException(422, "send a row as a JSON object, or an array of such")
        if len(rows) > MOST_ROWS:
            raise HTTPException(413, f"send at most {MOST_ROWS:,} rows at a time")
        try:
            refuse_infinite(rows)
            answers = answer(model, rows, alpha, by) if rows else []
            return JSONResponse(answers if isinstance(body, list) else answers[0])
        except ValueError as error:  # it names the column, and what that takes
            raise HTTPException(422, str(error)) from error

    return app


def refuse_infinite(rows):
    """Python reads 1e999 as infinite, and a learner may then predict that."""
    for row in rows:
        for name, value in row.items():
            if isinstance(value, float) and math.isinf(value):
                raise ValueError(f"the column {name!r} is infinite; give null for a gap")


def categories_of(rows, by):
    if not all(by in row and not isinstance(row[by], list | dict) for row in rows):
        raise ValueError(f"each row needs one value of {by!r}, within which the promise is kept")
    return [row[by] for row in rows]


def answer(model, rows, alpha, by):
    """As in `predict_frame`, each region holds its prediction."""
    categories = None if by is None else categories_of(rows, by)
    contour = model.predict_contour(rows, "anchor", by=categories)
    predictions = jsonable_encoder(model.point_prediction(rows, contour).tolist())
    regions = contour.region(alpha).to_dicts()
    unlike = list(map(str, model.check_columns(rows)))  # the caller does not see our log
    return [
        {"prediction": prediction, **region, "unlike_columns": unlike}
        for prediction, region in zip(predictions, regions, strict=True)
    ]


def main():
    parser = argparse.ArgumentParser(description="Serve a saved model over HTTP.")
    parser.add_argument("model", help="a file from `consonant fit` or `consonant.save`")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any that is free")
    parser.add_argument("--by", help="the column, for a model that was fitted with --by or by=")
    parser.add_argument("--trust", action="append", default=[], help="a class of your learner's")
    arguments = parser.parse_args()

    model = cn.load(arguments.model, trusted=arguments.trust)
    if not (hasattr(model, "predict_region") and hasattr(model, "feature_names_in_")):
        parser.error("the model must give regions, and have been fitted on named columns")
    app = make_app(model, arguments.by)
    with socket.create_server((HOST, arguments.port)) as listener:
        print(f"Serving on http://{HOST}:{listener.getsockname()[1]}", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    main()
