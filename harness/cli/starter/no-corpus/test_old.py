import unittest

from old import shipping


class Shipping(unittest.TestCase):
    def test_abroad_costs_more(self):
        assert shipping(1200, "FR") < shipping(1200, country="US")
