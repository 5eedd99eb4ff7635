#!/usr/bin/env bash
# Keeps one comment, with the text of a file, on the open pull request whose head is a given commit.
#
#   comment.sh COMMIT FILE
#
# Several may have that head, so PULL_NUMBER names it where that is known.
#
# A fork may have written the file, so it is only ever text, and it does not choose the pull request.
set -euo pipefail
commit=$1 file=$2
marker='<!-- plylab gate -->'

api() {
  curl --fail --silent --show-error --header "Authorization: Bearer $GH_TOKEN" \
    --header 'Accept: application/vnd.github+json' "${@:2}" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$1"
}

# The items of all pages, one to a line.
list() {
  local page items
  for ((page = 1; ; page++)); do
    items=$(api "$1?per_page=100&page=$page" | jq --compact-output '.[]') || return
    [[ -n $items ]] || return 0
    echo "$items"
  done
}

number=$(list pulls | jq --slurp --arg sha "$commit" --argjson number "${PULL_NUMBER:-null}" '
  map(select(.head.sha == $sha and .number == ($number // .number)))[0].number // empty')
if [[ -z $number ]]; then
  echo "No open pull request has the head $commit any more."
  exit 0
fi
earlier=$(list "issues/$number/comments" | jq --slurp --arg marker "$marker" '
  map(select(.user.login == "github-actions[bot]" and (.body | startswith($marker))))[0].id // empty')

[[ -s $file ]] || file=/dev/null
# GitHub takes at most 65,536 characters.
body=$(jq --raw-input --slurp --arg marker "$marker" --arg sha "$commit" '
  (if . == "" then "The gate broke off; the log of its workflow says why." else .[:60000] end
    | sub("The gate is undecided"; "The gate failed, as its last wave broke off or ran out of time. It was undecided")
  ) as $text
  | {body: "\($marker)\n\($text)\n\nThis is for commit \($sha)."}' "$file")
if [[ -n $earlier ]]; then
  api "issues/comments/$earlier" --request PATCH --data-binary @- <<<"$body" >/dev/null
else
  api "issues/$number/comments" --data-binary @- <<<"$body" >/dev/null
fi
