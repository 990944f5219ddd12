"""Connects with librdkafka once for each line of settings in a file, for SecuredClientsIT. Prints "in", or the refusal."""

import json
import sys
import time

from confluent_kafka import KafkaError, Producer

REFUSALS = (KafkaError._AUTHENTICATION, KafkaError._SSL)


def attempt(settings):
    outcomes = []
    token = settings.pop("token", None)
    if token:
        settings["oauth_cb"] = lambda _: (token, time.time() + 3600)
    producer = Producer({
        **settings,
        "log_level": 0,
        "error_cb": lambda error: (error.code() in REFUSALS or "alert" in error.str()) and outcomes.append("refused"),
    })
    producer.produce("logins", b"x", on_delivery=lambda error, _: outcomes.append(str(error or "in")))
    deadline = time.monotonic() + 30
    while not outcomes and time.monotonic() < deadline:
        producer.poll(0.02)
    outcome = outcomes[0] if outcomes else "no answer"
    producer.purge()
    return outcome


with open(sys.argv[1]) as attempts:
    for line in attempts:
        print(attempt(json.loads(line)))
