"""Run with `shop test acme`."""

from django.test import TestCase

from payments.contract import GatewayContract


class OnAccountTest(GatewayContract, TestCase):
    databases = "__all__"

    name = "acme"
    good_method, declined_method, challenged_method = "account_trusted", "closed", "account_new"

    def buyer_pays(self, reference):
        self.client.post(f"/plugins/acme/{reference}/")
