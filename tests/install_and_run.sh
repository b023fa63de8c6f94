#!/usr/bin/env bash
# The base install, from a wheel and from a git URL, runs the main job outside the checkout.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$root"/examples/*penguins.csv .
"${PYTHON:-python3}" -m venv env
env/bin/pip wheel -q --no-deps "$root"
for source in consonant-*.whl "git+file://$root"; do
  env/bin/pip install -q "$source"
  env/bin/consonant predict new_penguins.csv --train penguins.csv --target species | grep set_90
  env/bin/consonant fit penguins.csv --target body_mass_g --out mass.model
  env/bin/consonant predict new_penguins.csv --model mass.model | grep low_90
  if env/bin/consonant predict new_penguins.csv --model mass.model --out a.xlsx 2> said; then exit 1; fi
  grep 'pip install ".\[excel\]"' said
  env/bin/pip uninstall -q -y consonant
done
