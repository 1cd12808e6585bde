"""The admin site."""

from models import Owner, Pet, engine
from sqladmin import Admin, ModelView
from starlette.applications import Starlette

try:
    from sqladmin.filters import AllUniqueStringValuesFilter, BooleanFilter
except ImportError:  # Filters came with 0.21.0.
    OWNER_FILTERS = PET_FILTERS = []
else:
    OWNER_FILTERS = [AllUniqueStringValuesFilter(Owner.city), BooleanFilter(Owner.newsletter)]
    PET_FILTERS = [AllUniqueStringValuesFilter(Pet.species), BooleanFilter(Pet.vaccinated)]


class OwnerAdmin(ModelView, model=Owner):
    column_list = (Owner.id, Owner.name, Owner.city, Owner.visits, Owner.newsletter)
    column_searchable_list = (Owner.name, Owner.city)
    column_sortable_list = (Owner.id, Owner.name, Owner.city, Owner.visits)
    column_filters = OWNER_FILTERS


class PetAdmin(ModelView, model=Pet):
    column_list = (Pet.id, Pet.name, Pet.species, Pet.age, Pet.vaccinated, Pet.owner)
    column_searchable_list = (Pet.name, Pet.species)
    column_sortable_list = (Pet.id, Pet.name, Pet.age)
    column_filters = PET_FILTERS


app = Starlette()
admin = Admin(app, engine, title="Riverside Vets")
admin.add_view(OwnerAdmin)
admin.add_view(PetAdmin)
