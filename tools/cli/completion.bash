# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
#
# Completion for uuid7. Commands and options are read from its own --help.
# An empty reply falls back to file names.

_uuid7() {
	local word=$2 option=$3 command='' words=''
	local forms='text hex urn ulid base64 base64url base58 guid-bytes int raw typeid'
	local layouts='twitter discord instagram sonyflake sonyflake2'
	local types='v1 v3 v4 v5 v6 v7 v8 nil max ulid ksuid nanoid sqids snowflake'

	# Bash splits --type=v4 into three words.
	[[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
	((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} != -* ]] && command=${COMP_WORDS[1]}

	case $option in
	-t | --type) words="$types $layouts" ;;
	--as) words="uuid $types ${forms/ ulid/} $layouts" ;;
	--to) words=$forms ;;
	--get) words=$("$1" help inspect | sed -n '/^Keys:/,/\.$/{s/Keys://;s/\.//;p}') ;;
	--layout) words=$layouts ;;
	--namespace) words='dns url oid x500' ;;
	--zone) words=$(awk '$1 == "Z" { print $2 }' "${TZDIR:-/usr/share/zoneinfo}/tzdata.zi" 2>/dev/null) ;;
	--since | --until) words='now today yesterday' ;;
	--format) words='auto text logfmt json csv tsv psql w3c docker cri journal' ;;
	--dialect) words='standard postgresql mysql sqlite' ;;
	*)
		if [[ $word == -* ]]; then
			words=$("$1" help ${command:+"$command"} 2>/dev/null | sed -n '/^Options:/,/^$/s/^  .\{4\}\(--[a-z-]*\).*/\1/p')
		elif ((COMP_CWORD == 1)) || [[ $command == help ]]; then
			words=$("$1" help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p')
		elif ((COMP_CWORD == 2)) && [[ $command == snowflake ]]; then
			words=grant
		fi
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _uuid7 uuid7
