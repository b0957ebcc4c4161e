#!/usr/bin/env bash
# Reads a Compose .env from standard input, as Compose does, and writes one that systemd and Compose read alike.
# systemd knows no `export`, no comment after a value and no variables. Values may be secret, so errors name lines only.
set -euo pipefail
export LC_ALL=C

readonly NAME='[A-Za-z_][A-Za-z0-9_]*' NEWLINE=$'\n'
readonly ASSIGNMENT='^[[:space:]]*(export[[:space:]]+)?([][A-Za-z0-9_.-]+)[[:space:]]*([=:][[:space:]]*(.*))?$'
declare -A values=()
declare -A ESCAPES=([a]=$'\a' [b]=$'\b' [f]=$'\f' [n]=$'\n' [r]=$'\r' [t]=$'\t' [v]=$'\v' [\\]=\\ [\"]=\" [\$]=\$\$)
number=0

fail() {
  echo "line $number: $1" >&2
  exit 1
}

next_line() {
  IFS= read -r line || [[ -n $line ]] || return
  number=$((number + 1))
  line=${line#$'\xef\xbb\xbf'}
  line=${line%$'\r'}
}

# Splits `value`, which starts with a quote, into what is quoted and the `rest`. It may take more lines.
unquote() {
  local quote=${value:0:1}
  local pattern="^$quote(([^$quote\\\\]|\\\\.)*)${quote}[[:space:]]*(.*)\$"
  until [[ $value =~ $pattern ]]; do
    next_line || fail 'a quote is not closed'
    value+=$NEWLINE$line
  done
  value=${BASH_REMATCH[1]}
  rest=${BASH_REMATCH[3]}
  [[ -z $rest || $rest == \#* ]] || fail 'there is text after the closing quote'
}

unescape() {
  local left=$value
  value=''
  while [[ $left =~ ^([^\\]*)\\(.)(.*)$ ]]; do
    value+=${BASH_REMATCH[1]}${ESCAPES[${BASH_REMATCH[2]}]-\\${BASH_REMATCH[2]}}
    left=${BASH_REMATCH[3]}
  done
  value+=$left
}

# Appends what ${NAME<operator><word>} stands for.
substitute() {
  case $2 in
    '') value+=${values[$1]-} ;;
    :-) value+=${values[$1]:-$3} ;;
    -) value+=${values[$1]-$3} ;;
    :+) value+=${values[$1]:+$3} ;;
    +) value+=${values[$1]+$3} ;;
    *) [[ -n ${values[$1]-} ]] || fail 'a required variable has no value' && value+=${values[$1]} ;;
  esac
}

# Variables come from the lines above. One that is not set there is empty.
interpolate() {
  local left=$value braced="^\\{($NAME)((:?[-+?])([^\$}]*))?\\}(.*)\$"
  value=''
  while [[ $left == *\$* ]]; do
    value+=${left%%\$*}
    left=${left#*\$}
    if [[ $left =~ ^($NAME)(.*)$ ]]; then
      left=${BASH_REMATCH[2]}
      substitute "${BASH_REMATCH[1]}" ''
    elif [[ $left =~ $braced ]]; then
      left=${BASH_REMATCH[5]}
      substitute "${BASH_REMATCH[1]}" "${BASH_REMATCH[3]}" "${BASH_REMATCH[4]}"
    elif [[ $left == \{* ]]; then
      fail 'a variable is nested or not closed; write its value out'
    else
      value+=\$
      left=${left#\$}
    fi
  done
  value+=$left
}

# Turns `value` from what is written into what is meant, and leaves the comment after it in `rest`.
decode() {
  rest=''
  case $value in
    \'*)
      unquote
      value=${value//\\\'/\'}
      ;;
    \"*)
      unquote
      unescape
      interpolate
      ;;
    *)
      [[ $value != *' #'* ]] || rest="#${value#*' #'}"
      value=${value%%' #'*}
      value=${value%"${value##*[![:space:]]}"}
      interpolate
      ;;
  esac
}

encode() {
  local special
  [[ $value =~ [^A-Za-z0-9_./:,+=@%-] ]] || return 0
  for special in \\ \" \$; do value=${value//"$special"/"\\$special"}; done
  value=\"$value\"
}

while next_line; do
  if [[ $line =~ ^[[:space:]]*(#|$) ]]; then
    printf '%s\n' "$line"
    continue
  fi
  [[ $line =~ $ASSIGNMENT ]] || fail 'it is neither a setting nor a comment'
  name=${BASH_REMATCH[2]}
  value=${BASH_REMATCH[4]}
  # A bare name takes its value from Compose's own environment, which the service does not have.
  if [[ -z ${BASH_REMATCH[3]} ]]; then
    printf '#%s\n' "$name"
    continue
  fi
  decode
  values[$name]=$value
  encode
  [[ -z $rest ]] || printf '%s\n' "$rest"
  # systemd would refuse such a name, and log the value.
  [[ $name =~ ^$NAME$ ]] || { name="#$name" && value=${value//$NEWLINE/\\n}; }
  printf '%s=%s\n' "$name" "$value"
done
