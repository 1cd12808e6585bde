"""Writes the sample data, and a copy of the package's base template that asks no other site for a font."""

import shutil
from importlib.resources import files
from pathlib import Path

from models import Author, Base, Binding, Book, engine
from sqlalchemy.orm import Session

AUTHORS = {
    "Amara Okafor": "Nigeria",
    "Bruno Keller": "Switzerland",
    "Chiara Neri": "Italy",
    "Dara Quinn": "Ireland",
    "Elin Berg": "Sweden",
    "Farid Haddad": "Lebanon",
    "Greta Lang": "Austria",
    "Hugo Marin": "France",
    "Ines Prado": "Portugal",
    "Jonas Vik": "Norway",
    "Keiko Mori": "Japan",
    "Luis Rojas": "Chile",
}
BEGINNINGS = ["A Year by", "Letters from", "Walking to", "The Map of"]
PLACES = ["the Harbour", "the Orchard", "the Glacier", "the Old Mill", "the Salt Marsh", "the Border", "the Island"]
STOCKS = [12, 3, 0, 25, 7, 1, 18]

Base.metadata.create_all(engine)
with Session(engine) as session:
    authors = [
        Author(name=name, country=country, biography=f"Lives and writes in {country}.")
        for name, country in AUTHORS.items()
    ]
    session.add_all(authors)
    titles = [f"{beginning} {place}" for place in PLACES for beginning in BEGINNINGS]
    for number, title in enumerate(titles):
        book = Book(
            id=number + 1,
            title=title,
            binding=list(Binding)[number % 3],
            stock=STOCKS[number % 7],
            signed=number % 5 == 0,
            author=None if number % 9 == 8 else authors[number % 11],
        )
        session.add(book)
    session.commit()
shutil.copy("shop.db", "seed.db")

lines = (files("starlette_admin") / "templates" / "base.html").read_text("utf-8").splitlines(keepends=True)
Path("templates").mkdir()
Path("templates/base.html").write_text("".join(line for line in lines if "@import" not in line), "utf-8")
