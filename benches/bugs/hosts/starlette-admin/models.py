"""The tables of a bookshop."""

import enum

from sqlalchemy import ForeignKey, String, Text, create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship
from starlette.requests import Request

engine = create_engine("sqlite:///shop.db", connect_args={"check_same_thread": False})


class Base(DeclarativeBase):
    pass


class Binding(enum.Enum):
    HARDBACK = "hardback"
    PAPERBACK = "paperback"
    SPIRAL = "spiral"


class Author(Base):
    __tablename__ = "author"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(String(80))
    country: Mapped[str | None] = mapped_column(String(40))
    biography: Mapped[str | None] = mapped_column(Text)
    books: Mapped[list["Book"]] = relationship(back_populates="author")

    def __admin_repr__(self, request: Request) -> str:
        return self.name


class Book(Base):
    __tablename__ = "book"

    id: Mapped[int] = mapped_column(primary_key=True)
    title: Mapped[str] = mapped_column(String(120))
    binding: Mapped[Binding | None]
    stock: Mapped[int | None]
    signed: Mapped[bool | None]
    author_id: Mapped[int | None] = mapped_column(ForeignKey("author.id"))
    author: Mapped[Author | None] = relationship(back_populates="books")

    def __admin_repr__(self, request: Request) -> str:
        return self.title
