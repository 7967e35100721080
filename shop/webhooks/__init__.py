from shop.events.event import Subscriber


def subscribers() -> list[Subscriber]:
    return []
