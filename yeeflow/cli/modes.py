"""`yeeflow modes SPEC`."""

import argparse

from yeeflow.cli import DONE
from yeeflow.cli.arguments import file_or_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("spec", type=file_or_text, help="a spec file, or JSON text")
    add("--axis", help="the way the mode travels (default: the first port's, or x)")
    add("--position-um", type=float, help="of the plane (default: the first port's, or the middle)")
    add("--wavelength-um", type=float, help="default: the middle of the spec's band")
    add("-n", "--num-modes", type=int, default=2, help="how many to find (default: 2)")
    add("--center-um", type=float, nargs=2, help="of a window on the other two axes")
    add("--size-um", type=float, nargs=2, help="of that window")
    add("--bend-radius-um", type=float, help="positive puts the outside toward +bend-axis")
    add("--bend-axis", help="the radial axis (default: the first across the guide)")
    add("--near-n-eff", type=float, help="find the modes nearest this, in place of the highest")
    add("--save-fields", action="store_true", help="write E and H to an .npz file")


def execute(args: argparse.Namespace) -> int:
    from yeeflow.agent_tools.ports import solve_modes
    from yeeflow.cli.output import print_issues, print_json, printable

    answer = solve_modes(**{k: v for k, v in vars(args).items() if k not in ("json", "execute")})
    if args.json:
        print_json(answer)
        return DONE
    print(
        printable(f"{answer.axis} = {answer.position_um:.6g} um, at {answer.wavelength_um:.6g} um")
    )
    print(f"{'mode':<10}{'n_eff':>10}{'group index':>13}{'dB/cm':>11}{'TE share':>10}  major")
    for mode in answer.modes:
        name = mode.label or ("guided" if mode.guided else "unguided")
        numbers = f"{mode.n_eff:10.6f}{mode.group_index:13.4f}{mode.loss_db_per_cm:11.4g}"
        print(f"{name:<10}{numbers}{mode.te_fraction:10.3f}  {mode.major}")
    print_issues(answer.issues)
    print(*map(printable, (*answer.files, answer.interpretation)), sep="\n")
    return DONE
