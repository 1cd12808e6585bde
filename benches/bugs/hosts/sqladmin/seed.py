"""Writes the sample data to practice.db, and a copy to seed.db."""

import shutil

from models import Base, Owner, Pet, engine
from sqlalchemy.orm import Session

FIRST_NAMES = ["Alice", "Ben", "Carla", "David", "Elena", "Frank", "Grace", "Hassan"]
LAST_NAMES = ["Adams", "Brown", "Chen", "Diaz", "Evans"]
CITIES = ["London", "Leeds", "London", "Bristol", "London", "York", "London"]
PET_NAMES = "Bella Charlie Daisy Felix Ginger Hazel Jasper Kiwi Luna Max Milo Nala Olive Pepper Rex Socks Toby Willow"
SPECIES = ["dog", "cat", "dog", "rabbit", "cat"]

Base.metadata.create_all(engine)
with Session(engine) as session:
    for i in range(40):
        first, last = FIRST_NAMES[i % 8], LAST_NAMES[i % 5]
        email = f"{first}.{last}@example.com".lower()
        city, visits = CITIES[i % 7], 1 + (i * 5 + 2) % 9
        session.add(
            Owner(id=i + 1, name=f"{first} {last}", email=email, city=city, visits=visits, newsletter=i % 3 < 2)
        )
    for i, name in enumerate(PET_NAMES.split()):
        age, owner_id = 1 + (i * 7 + 3) % 12, 1 + i * 2 // 3
        session.add(Pet(id=i + 1, name=name, species=SPECIES[i % 5], age=age, vaccinated=i % 4 < 3, owner_id=owner_id))
    session.commit()
shutil.copy("practice.db", "seed.db")
