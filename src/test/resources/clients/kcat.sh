#!/usr/bin/env bash
# kcat (librdkafka) for ThirdPartyClientsIT, which describes the arguments.
set -euo pipefail
verb=$1 broker=$2 topic=$3

case $verb in
  produce) exec kcat -b "$broker" -P -t "$topic" -X "compression.codec=$4" -X enable.idempotence=true ;;
  # Closing commits what was read.
  consume) exec kcat -b "$broker" -G "$4" -c "$5" -X auto.offset.reset=earliest -X check.crcs=true "$topic" ;;
  *) echo "Unknown verb: $verb" >&2; exit 2 ;;
esac
