"""Serve a saved model over HTTP, to this computer only. It needs FastAPI and uvicorn.

    consonant fit examples/penguins.csv --target body_mass_g --out penguins.model
    python examples/serve.py penguins.model --port 8000

POST /predict takes one row as a JSON object, or several as an array of them.
"""

import argparse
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


def make_app(model):
    """A web application around a predictor that gives regions."""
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
            answers = answer(model, rows, alpha) if rows else []
        except ValueError as error:  # it names the column, and what that takes
            raise HTTPException(422, str(error)) from error
        return JSONResponse(answers if isinstance(body, list) else answers[0])

    return app


def answer(model, rows, alpha):
    """As in `predict_frame`, each region holds its prediction."""
    contour = model.predict_contour(rows, "anchor")
    predictions = jsonable_encoder(model.point_prediction(rows, contour).tolist())
    regions = contour.region(alpha).to_dicts()
    return [
        {"prediction": prediction, **region}
        for prediction, region in zip(predictions, regions, strict=True)
    ]


def main():
    parser = argparse.ArgumentParser(description="Serve a saved model over HTTP.")
    parser.add_argument("model", help="a file from `consonant fit` or `consonant.save`")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any that is free")
    parser.add_argument("--trust", action="append", default=[], help="a class of your learner's")
    arguments = parser.parse_args()

    model = cn.load(arguments.model, trusted=arguments.trust)
    if not (hasattr(model, "predict_region") and hasattr(model, "feature_names_in_")):
        parser.error("the model must give regions, and have been fitted on named columns")
    with socket.create_server((HOST, arguments.port)) as listener:
        print(f"Serving on http://{HOST}:{listener.getsockname()[1]}", flush=True)
        uvicorn.Server(uvicorn.Config(make_app(model), log_level="warning")).run([listener])


if __name__ == "__main__":
    main()
