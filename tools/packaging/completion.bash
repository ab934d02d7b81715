# SPDX-License-Identifier: GPL-2.0
# Completion for amqctl, whose --help supplies the commands and options.

# Offer each line of the input that starts with $1. Not compgen -W, which
# would expand a filter's name as if it were code.
_amqctl_offer()
{
	local word

	while IFS= read -r word; do
		[[ $word != "$1"* ]] || COMPREPLY+=("$word")
	done
}

_amqctl_values()
{
	case $1 in
	--key)		printf '%s\n' ip flow u64 bytes ;;
	--kind)		printf '%s\n' exact block bloom cuckoo semisort window fuse timed ;;
	--hash)		printf '%s\n' fast siphash multiply-shift jenkins murmur3 \
				superfast md5 sha1 null ;;
	--match)	printf '%s\n' src dst either flow ;;
	--hook)		printf '%s\n' prerouting output postrouting ingress xdp ;;
	--column)	echo all ;;
	--dev)		command ls /sys/class/net ;;
	--file | --pcap) compgen -f -- "$2" ;;
	esac
}

# A name with a slash is a file, so files fit wherever filters do. A press of
# the tab key should not load the module.
_amqctl_operands()
{
	compgen -f -- "$2"
	[[ ! -d /sys/module/amq ]] || "$1" list 2>/dev/null | grep '^[^ ]'
}

_amqctl_ipset()
{
	case $3 in
	-o | -output)	printf '%s\n' plain save xml ;;
	-f | -file)	compgen -f -- "$2" ;;
	family)		printf '%s\n' inet inet6 ;;
	ipset)		printf '%s\n' create add del test destroy list save restore flush \
				rename swap help version ;;
	*)		printf '%s\n' hash:ip hash:net family timeout maxelem netmask
			[[ ! -d /sys/module/amq ]] || "$1" ipset list -name 2>/dev/null ;;
	esac
	[[ $2 != -* ]] || printf '%s\n' -exist -quiet -name -terse -sorted -output -file --help
}

_amqctl()
{
	local amqctl=${1/#\~/$HOME} word=$2 previous=$3 help

	COMPREPLY=()
	if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
		_amqctl_offer "$word" < <(printf '%s\n' --help --version
			"$amqctl" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
		return
	fi

	# Bash splits --kind=exact into three words.
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	help=$("$amqctl" help "${COMP_WORDS[1]}" 2>/dev/null) || return 0
	# For the quoting, which a filter's name needs as much as a file's.
	compopt -o filenames 2>/dev/null
	if [[ ${COMP_WORDS[1]} == ipset ]]; then
		_amqctl_offer "$word" < <(_amqctl_ipset "$amqctl" "$word" "$previous")
	elif [[ $previous == --* && $help == *$'\n  '"$previous "[!\ ]* ]]; then
		_amqctl_offer "$word" < <(_amqctl_values "$previous" "$word")
	elif [[ ${COMP_WORDS[1]} == apply && $word != -* ]]; then
		_amqctl_offer "$word" < <(compgen -f -- "$word")
	elif [[ $word == -* ]]; then
		_amqctl_offer "$word" < <(sed -n 's/^  \(--[a-z-]\+\) .*/\1/p' <<<"$help")
	else
		_amqctl_offer "$word" < <(_amqctl_operands "$amqctl" "$word")
	fi
}

complete -F _amqctl amqctl
