"""The rows for Krylov solvers and multigrid."""

from bench.targets.target import MS, Target


def multigrid(name: str, work: str) -> Target:
    return Target(f"shapes.multigrid.{name}", f"Multigrid, {work}", "any", cpu_peers=("hypre",))


# fmt: off
TARGETS = [
    Target("S3", "Plain CG to 1e-8, Poisson 200^3 (CPU: 100^3)", peers=("CuPy",), cpu_peers=("NumPy",),
           limit=295 * MS),
    *(Target(name, f"Multigrid set-up and solve, {work}", limit=limit * MS, recorded={"AmgX": amgx * MS})
      for name, work, limit, amgx in (
        ("M1", "7-point Poisson 200^3", 120, 241),
        ("M2", "27-point Poisson 128^3", 65, 130),
        ("M3", "5-point 2048^2, anisotropy 1 : 0.001", 74, 148),
        ("M4", "7-point 160^3, a chequer of 1 and 1e4", 70, 140))),
    *(Target(f"C6.{name}", f"{name} at {size}", "cpu", ("hypre",), margins={"hypre": 2.0})
      for name, size in (("M1", "100^3"), ("M2", "64^3"), ("M3", "724^2"), ("M4", "80^3"))),
    *(Target(f"MEM.multigrid.{name}", f"Peak memory of M1's {work}, over the matrix's (CPU: 100^3)", "any",
             limit=3, unit="inputs")
      for name, work in (("solve", "hierarchy and solve"), ("setup", "set-up"))),
]
# fmt: on

EXTRAS = [
    *(
        Target(f"shapes.krylov.{name}", work, "any", peers, cpu_peers=cpu_peers)
        for name, work, peers, cpu_peers in (
            ("small", "CG, Poisson 16^3", ("CuPy",), ("NumPy",)),
            ("float32", "CG to 1e-2, Poisson 128^3, float32", ("CuPy",), ("NumPy",)),
            ("complex128", "CG, Poisson 128^3, complex128", ("CuPy",), ("NumPy",)),
            ("jacobi", "CG with Jacobi, Poisson 128^3", ("CuPy",), ("NumPy",)),
            ("minres", "MINRES, Poisson 128^3", (), ()),
            ("gmres", "GMRES(30), convection and diffusion 100^3", ("CuPy",), ("NumPy",)),
            ("bicgstab", "BiCGStab, convection and diffusion 100^3", (), ("NumPy",)),
            ("idr", "IDR(4), convection and diffusion 100^3", (), ()),
        )
    ),
    multigrid("renumbered", "Poisson 160^3 renumbered at random (CPU: 80^3)"),
    multigrid("random", "160^3 with random coefficients from 1 to 1e4 (CPU: 80^3)"),
    multigrid("unstructured", "graded tetrahedra on 128^3 nodes (CPU: 64^3)"),
    multigrid("rotated", "anisotropy 1 : 0.001 at 30 degrees, 1448^2 (CPU: 512^2)"),
    multigrid("convection", "upwind convection and diffusion, 160^3 (CPU: 80^3)"),
    multigrid("convection_2d", "upwind convection and diffusion, 1448^2 (CPU: 512^2)"),
    multigrid("elasticity.plain", "elasticity on 48^3 nodes, from the matrix alone (CPU: 24^3)"),
    multigrid("elasticity.modes", "the same with its rigid-body modes"),
    *(multigrid(f"poisson.{side}", f"Poisson {side}^3") for side in (32, 64, 128)),
    Target("shapes.multigrid.poisson.256", "Multigrid, Poisson 256^3", "any"),
]
EXTRAS += [
    Target(f"poisson.{name}{suffix}", f"A Poisson solve on {grid} by {method}, after set-up", "any")
    for name, grid in (("square", "2000^2 (CPU: 1000^2)"), ("cube", "200^3 (CPU: 100^3)"))
    for suffix, method in (("", "poisson_solver"), (".amg", "cg with amg"))
]
