"""What each common name means."""

from typing import NamedTuple


class Default(NamedTuple):
    form: str
    pages: tuple[str, ...]  # the first that covers the band is used
    aliases: tuple[str, ...]


DEFAULTS = {
    "Si": Default("crystalline, undoped", ("Li-293K", "Green-2008", "Franta-20C"), ("silicon",)),
    "SiO2": Default("fused silica", ("Malitson", "Franta"), ("silica", "oxide", "silicon dioxide")),
    "Si3N4": Default("LPCVD film", ("Luke", "Kischkat"), ("SiN", "nitride", "silicon nitride")),
    "Au": Default("evaporated film", ("Johnson", "Olmon-ev"), ("gold",)),
    "Ag": Default("evaporated film", ("Johnson", "Yang"), ("silver",)),
    "Al": Default("evaporated film", ("Rakic",), ("aluminium", "aluminum")),
    "Cu": Default("evaporated film", ("Johnson", "Babar"), ("copper",)),
    "TiO2": Default("amorphous ALD film", ("Siefke",), ("titania", "titanium dioxide")),
    "GaAs": Default("crystalline, undoped", ("Skauli", "Papatryfonos"), ("gallium arsenide",)),
    "InP": Default("crystalline, undoped", ("Pettit", "Aspnes", "Adachi"), ("indium phosphide",)),
    "Ge": Default("crystalline, undoped", ("Li-293K", "Nunley"), ("germanium",)),
    "Al2O3": Default("amorphous film", ("Boidin",), ("alumina",)),
    "LiNbO3": Default("congruent, undoped, uniaxial", ("Zelmon-o",), ("LN", "lithium niobate")),
    "H2O": Default("liquid at 25 °C", ("Hale",), ("water",)),
}
EMPTY_SPACE = ("air", "vacuum")

_SPELLINGS = {
    spelling.casefold(): book
    for book, default in DEFAULTS.items()
    for spelling in (book, *default.aliases)
}


def common_book(name: str) -> str | None:
    return _SPELLINGS.get(name.replace("_", " ").casefold())
