"""The admin site of a bookshop."""

from models import Author, Book, engine
from starlette.applications import Starlette
from starlette.responses import RedirectResponse
from starlette.routing import Route
from starlette_admin.contrib.sqla import Admin, ModelView


class BookView(ModelView):
    fields = ("id", "title", "binding", "stock", "signed", "author")
    searchable_fields = fields


class AuthorView(ModelView):
    fields = ("id", "name", "country", "biography", "books")
    searchable_fields = fields


app = Starlette(routes=[Route("/", RedirectResponse("/admin/"))])
admin = Admin(engine, title="Bookshop", templates_dir="templates")
admin.add_view(BookView(Book, icon="fa fa-book", label="Books"))
admin.add_view(AuthorView(Author, icon="fa fa-user", label="Authors"))
admin.mount_to(app)
