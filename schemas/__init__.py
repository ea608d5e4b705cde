"""Wire models, grid rules, checks, estimates and issue codes."""
