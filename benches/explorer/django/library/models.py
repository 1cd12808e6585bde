"""Authors, their books, and loans of those books."""

from decimal import Decimal
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone


class Author(models.Model):
    name = models.CharField(max_length=100)
    email = models.EmailField(unique=True)
    website = models.URLField(blank=True)
    born = models.DateField(null=True, blank=True)
    biography = models.TextField(blank=True)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name


class Tag(models.Model):
    name = models.SlugField(unique=True)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name


class Book(models.Model):
    class Format(models.TextChoices):
        HARDBACK = "hardback"
        PAPERBACK = "paperback"
        AUDIO = "audio"

    title = models.CharField(max_length=200)
    slug = models.SlugField(unique=True)
    author = models.ForeignKey(Author, on_delete=models.PROTECT)
    tags = models.ManyToManyField(Tag, blank=True)
    format = models.CharField(max_length=10, choices=Format, default=Format.PAPERBACK)
    published = models.DateField(null=True, blank=True)
    price = models.DecimalField(max_digits=6, decimal_places=2, validators=[MinValueValidator(Decimal(0))])
    copies = models.PositiveSmallIntegerField(default=1, validators=[MinValueValidator(1), MaxValueValidator(20)])
    lendable = models.BooleanField(default=True)
    excerpt = models.FileField(upload_to="excerpts", blank=True)
    shelf_mark = models.CharField(max_length=20, editable=False)

    class Meta:
        ordering = ("title",)

    def __str__(self) -> str:
        return self.title

    def save(self, *args: Any, **kwargs: Any) -> None:
        # The planted fault forgets that the date is optional.
        year = self.published.year if self.published or settings.PLANTED_FAULT else "ND"  # type: ignore[union-attr]
        self.shelf_mark = f"{self.author.name[:3].upper()}-{year}"
        super().save(*args, **kwargs)


class Loan(models.Model):
    book = models.ForeignKey(Book, on_delete=models.CASCADE)
    borrower = models.EmailField()
    lent = models.DateTimeField(default=timezone.now)
    due = models.DateField()
    returned = models.BooleanField(default=False)

    class Meta:
        ordering = ("-lent",)

    def __str__(self) -> str:
        return f"{self.book} to {self.borrower}"

    def clean(self) -> None:
        if self.lent and self.due and self.due <= self.lent.date():
            raise ValidationError({"due": "A loan must be due after the day on which it starts."})
