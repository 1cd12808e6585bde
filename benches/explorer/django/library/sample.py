"""Made-up sample data, the same on every start."""

import os
import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from django.contrib.auth.models import Group, User
from django.db import transaction
from django.utils.text import slugify

from library.models import Author, Book, Loan, Tag

AUTHORS = [
    "Ada Moreno",
    "Bram Okafor",
    "Chiara Lind",
    "Dev Patel",
    "Elif Aydin",
    "Finn Walsh",
    "Greta Novak",
    "Hiro Sato",
]
TAGS = ["biography", "crime", "history", "poetry", "science", "travel"]
ADJECTIVES = ["Silent", "Last", "Northern", "Hidden", "Long", "Glass"]
NOUNS = ["Harbour", "Orchard", "Winter", "Road", "Letter"]
BORROWERS = ["ines", "jon", "kira", "leo", "mina", "noah"]


@transaction.atomic
def create() -> None:
    chance = random.Random(0)
    User.objects.create_superuser("admin", "admin@example.com", os.environ["ADMIN_PASSWORD"])
    User.objects.create_user("clerk", "clerk@example.com", is_staff=True).groups.add(Group.objects.create(name="Desk"))
    tags = [Tag.objects.create(name=name) for name in TAGS]
    authors = [
        Author.objects.create(
            name=name,
            email=f"{slugify(name)}@example.com",
            website=chance.choice(["", f"https://example.com/{slugify(name)}"]),
            born=date(1950, 1, 1) + timedelta(days=chance.randrange(14000)),
        )
        for name in AUTHORS
    ]
    books = []
    for title in (f"The {adjective} {noun}" for adjective in ADJECTIVES for noun in NOUNS):
        book = Book.objects.create(
            title=title,
            slug=slugify(title),
            author=chance.choice(authors),
            format=chance.choice(Book.Format.values),
            published=date(2019, 1, 1) + timedelta(days=chance.randrange(2100)),
            price=Decimal(chance.randrange(500, 4000)) / 100,
            copies=chance.randint(1, 5),
            lendable=chance.random() < 0.9,
        )
        book.tags.set(chance.sample(tags, chance.randint(1, 3)))
        books.append(book)
    for _ in range(30):
        lent = datetime(2025, 1, 6, 10, tzinfo=UTC) + timedelta(
            days=chance.randrange(150), minutes=chance.randrange(480)
        )
        Loan.objects.create(
            book=chance.choice(books),
            borrower=f"{chance.choice(BORROWERS)}@example.com",
            lent=lent,
            due=lent.date() + timedelta(days=21),
            returned=chance.random() < 0.6,
        )
