"""The lists and forms."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from library.models import Author, Book, Loan, Tag

admin.site.site_header = "Library"
admin.site.register(Tag)


@admin.register(Author)
class AuthorAdmin(admin.ModelAdmin):
    list_display = ("name", "email", "born")
    search_fields = ("name", "email")


class LoanInline(admin.TabularInline):
    model = Loan
    extra = 0


@admin.register(Book)
class BookAdmin(admin.ModelAdmin):
    list_display = ("title", "author", "format", "published", "price", "lendable")
    list_filter = ("format", "lendable", "tags")
    list_per_page = 20
    search_fields = ("title", "author__name")
    date_hierarchy = "published"
    prepopulated_fields = {"slug": ("title",)}  # noqa: RUF012
    filter_horizontal = ("tags",)
    readonly_fields = ("shelf_mark",)
    inlines = (LoanInline,)
    fieldsets = (
        (None, {"fields": ("title", "slug", "author", "tags", "format", "published", "price")}),
        ("Stock", {"fields": ("copies", "lendable", "excerpt", "shelf_mark"), "classes": ("collapse",)}),
    )


@admin.register(Loan)
class LoanAdmin(admin.ModelAdmin):
    list_display = ("book", "borrower", "lent", "due", "returned")
    list_filter = ("returned", "due")
    list_per_page = 20
    search_fields = ("borrower", "book__title")
    date_hierarchy = "lent"
    autocomplete_fields = ("book",)
    actions = ("mark_returned",)

    @admin.action(description="Mark selected loans as returned")
    def mark_returned(self, request: HttpRequest, queryset: QuerySet[Loan]) -> None:
        self.message_user(request, f"Loans marked as returned: {queryset.update(returned=True)}.")
