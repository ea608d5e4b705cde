def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="run the manual's slow examples too")
