"""The tables of a vet's practice."""

from sqlalchemy import Boolean, Column, ForeignKey, Integer, String, create_engine
from sqlalchemy.orm import declarative_base, relationship

Base = declarative_base()
engine = create_engine("sqlite:///practice.db", connect_args={"check_same_thread": False})


class Owner(Base):
    __tablename__ = "owners"

    id = Column(Integer, primary_key=True)
    name = Column(String, nullable=False)
    email = Column(String)
    city = Column(String)
    visits = Column(Integer)
    newsletter = Column(Boolean)
    pets = relationship("Pet", back_populates="owner")

    def __str__(self):
        return self.name


class Pet(Base):
    __tablename__ = "pets"

    id = Column(Integer, primary_key=True)
    name = Column(String, nullable=False)
    species = Column(String)
    age = Column(Integer)
    vaccinated = Column(Boolean)
    owner_id = Column(Integer, ForeignKey("owners.id"))
    owner = relationship("Owner", back_populates="pets")

    def __str__(self):
        return self.name
