#!/bin/sh
# Sends one cluster's SARIF to DefectDojo, which closes the findings that are no longer in it. It needs curl 7.76 or later.
#
#   DOJO_URL=https://dojo.example.com DOJO_TOKEN=... defectdojo.sh CLUSTER FILE
set -eu
: "${DOJO_URL:?give the address of DefectDojo}" "${DOJO_TOKEN:?give an API key}"
cluster=${1:?give the name of the cluster} file=${2:?give a SARIF file}

# The key goes in on standard input, so that it does not show in the list of processes.
printf 'Authorization: Token %s\n' "$DOJO_TOKEN" | curl --silent --show-error --fail-with-body --header @- \
  --form-string scan_type=SARIF \
  --form-string auto_create_context=true \
  --form-string product_type_name=Kubernetes \
  --form-string "product_name=$cluster" \
  --form-string engagement_name=driftscan \
  --form-string test_title=driftscan \
  --form-string close_old_findings=true \
  --form "file=@\"$file\"" \
  "${DOJO_URL%/}/api/v2/reimport-scan/"
