"""The heavy atoms of a capped helical peptide, from standard bond lengths and angles."""

import math

Vector = tuple[float, float, float]
SEQUENCE = ("ALA", "ALA", "SER", "GLY", "ALA")
PHI, PSI, OMEGA = -60.0, -45.0, 180.0


def minus(a: Vector, b: Vector) -> Vector:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def unit(a: Vector) -> Vector:
    size = math.hypot(*a)
    return (a[0] / size, a[1] / size, a[2] / size)


def place(chain: tuple[Vector, Vector, Vector], length: float, angle: float, torsion: float) -> Vector:
    """The atom bonded to the last of `chain`, in Angstrom and degrees."""
    a, b, c = chain
    along = unit(minus(c, b))
    normal = unit(cross(minus(b, a), along))
    side = cross(normal, along)
    theta, phi = math.radians(angle), math.radians(torsion)
    x, y, z = (
        c[k]
        + length
        * (math.sin(theta) * (math.cos(phi) * side[k] + math.sin(phi) * normal[k]) - math.cos(theta) * along[k])
        for k in range(3)
    )
    return (x, y, z)


def residues(sequence: tuple[str, ...]) -> list[tuple[str, dict[str, Vector]]]:
    n: Vector = (-0.5, 1.4, 0.0)
    ca: Vector = (0.0, 0.0, 0.0)
    c: Vector = (1.52, 0.0, 0.0)
    chain = [("ACE", {"CH3": ca, "C": c})]
    for name in [*sequence, "NME"]:
        chain[-1][1]["O"] = place((n, ca, c), 1.23, 120.5, PSI + 180)
        n = place((n, ca, c), 1.33, 116.5, PSI)
        ca = place((ca, c, n), 1.46, 121.5, OMEGA)
        if name == "NME":
            chain.append((name, {"N": n, "CH3": ca}))
            break
        c = place((c, n, ca), 1.52, 111.0, PHI)
        atoms = {"N": n, "CA": ca, "C": c}
        if name != "GLY":
            atoms["CB"] = place((c, n, ca), 1.53, 110.5, -122.5)
        if name == "SER":
            atoms["OG"] = place((n, ca, atoms["CB"]), 1.42, 111.0, -60.0)
        chain.append((name, atoms))
    return chain


def peptide_pdb(sequence: tuple[str, ...] = SEQUENCE) -> str:
    lines: list[str] = []
    for number, (residue, atoms) in enumerate(residues(sequence), start=1):
        for name, (x, y, z) in atoms.items():
            lines.append(f"ATOM  {len(lines) + 1:5d}  {name:<3} {residue} A{number:4d}    {x:8.3f}{y:8.3f}{z:8.3f}\n")
    return "".join(lines)
