"""Pairs the tests and checks of two versions and asks whether the new one accepts more."""
