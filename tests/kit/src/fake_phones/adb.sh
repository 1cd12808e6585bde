#!/bin/sh
# A fake adb. Its state is the files beside the link that it is called through. A script for the device is run by
# this very shell, with the functions below as its only commands, so quoting is put to a real test.
#
# A test makes it fail through these files:
#   hang, die   words of the command on which it hangs, or the device goes away (for the number of calls in `absence`)
#   forbid      a command for which the device has no permission
#   real        if it is there, the device is no emulator
#   dumps       what the next dumps give, one a line: idle, null, killed, cut, or the name of a screen
# shellcheck disable=SC2317,SC2329 # The device's commands are called through eval.
state=${0%/*}

get() { if [ -f "$state/$1" ]; then command -p cat "$state/$1"; fi; }
put() { printf %s "$2" >"$state/$1"; }
reject() {
    echo "$*" >>"$state/rejected"
    echo "unknown: $*" >&2
    exit 1
}
permitted() {
    [ "$(get forbid)" != "$1" ] && return
    printf "\nException occurred while executing:\njava.lang.SecurityException: no permission for %s\n" "$1" >&2
    return 255
}
numbers() { for number; do case $number in '' | *[!0-9]*) reject "number $number" ;; esac done; }
log() { printf '%19s.000000 %5s %5s %s\n' "$(date +%s)" "$1" "$1" "$2" >>"$state/log"; }
show() { put screen "$1" && put focused false && put keyboard false; }

date() { command -p date "$@"; }
sleep() { :; }
getprop() {
    case $* in
        ro.build.version.sdk) echo "$sdk" ;;
        ro.boot.qemu | ro.kernel.qemu) if [ -f "$state/real" ]; then echo; else echo 1; fi ;;
        *) reject "getprop $*" ;;
    esac
}
pidof() { [ "$*" = "$package" ] && [ "$(get screen)" != Home ] && echo 4242; }
rm() { case $* in '-f /data/local/tmp/'*) put dump '' ;; *) reject "rm $*" ;; esac }
cat() {
    [ -s "$state/dump" ] && [ "$*" = "$(get dump-path)" ] && get dump && return
    echo "cat: $*: No such file or directory" >&2
    return 1
}

uiautomator() {
    case $#:$* in '2:dump /data/local/tmp/'*) ;; *) reject "uiautomator $*" ;; esac
    next=$(get dumps | command -p sed -n 1p)
    put dumps "$(get dumps | command -p sed 1d)"
    case $next in
    idle) echo 'ERROR: could not get idle state.' >&2 && return ;;
    null) echo 'ERROR: null root node returned by UiTestAutomationBridge.' >&2 && return ;;
    killed) echo Killed >&2 && return 137 ;;
    cut) xml='<hierarchy><node class="android.wid' ;;
    *) xml=$(get "${next:-$(get screen)}.xml") ;;
    esac
    text=$(get text | command -p sed 's/&/\&amp;/g; s/</\&lt;/g; s/"/\&quot;/g')
    case $xml in *@TEXT@*) xml="${xml%@TEXT@*}$text\" focused=\"$(get focused)${xml#*@FOCUSED@}" ;; esac
    put dump "$xml" && put dump-path "$2"
    echo "UI hierchary dumped to: $2"
}

dumpsys() {
    front=$package/.$(get screen)
    [ "$(get screen)" = Home ] && front=$(get launcher)/.Home
    case $* in
    "package $package") get details ;;
    'package '*) echo "Unable to find package: $2" ;;
    'window windows') [ "$sdk" -ge 29 ] || echo "  mFocusedApp=AppWindowToken{1 token=Token{2 ActivityRecord{3 u0 $front t4}}}" ;;
    'window displays') [ "$sdk" -lt 29 ] || echo "  mFocusedApp=ActivityRecord{3 u0 $front t4}" ;;
    input_method) echo "  mInputShown=$(get keyboard)" && echo "  mIsInputViewShown=$(get keyboard)" ;;
    *) reject "dumpsys $*" ;;
    esac
}

cmd() {
    query='package query-activities --components -a android.intent.action.MAIN -c android.intent.category'
    case $* in
    "$query.HOME") echo "$(get launcher)/.Home" ;;
    "$query.LAUNCHER $package") if [ -f "$state/no-icon" ]; then echo 'No activities found'; else echo "$package/.Main\$Icon"; fi ;;
    *) reject "cmd $*" ;;
    esac
}

pm() {
    [ "$*" = "clear $package" ] || reject "pm $*"
    permitted pm && put text '' && show Home && echo Success
}

am() {
    case $* in
    "force-stop $package") show Home ;;
    "start -W -a android.intent.action.MAIN -c android.intent.category.LAUNCHER -n $package/$package.Main\$Icon")
        [ -f "$state/no-class" ] && printf 'Error type 3\nError: Activity class does not exist.\n' >&2 && return
        show Main
        log 500 "I ActivityManager: Start proc 4242:$package/u0a7 for activity"
        log 4242 'I Memo    : started'
        echo 'Status: ok'
        ;;
    *) reject "am $*" ;;
    esac
}

logcat() {
    case $* in '-d -b main -b system -b crash -v threadtime -v epoch -v usec -T '[0-9]*.000) ;; *) reject "logcat $*" ;; esac
    echo '--------- beginning of main'
    # shellcheck disable=SC2016 # The field is awk's.
    get log | command -p awk -v since="${15}" '$1 + 0 >= since + 0'
    get recorded-log
}

tap() {
    case $(get screen):$(($2 / 100)) in
    Main:0) put focused true && put keyboard true ;;
    Main:1) show Second && log 4242 'W Memo    : second screen' && log 600 'W Other   : not the app' ;;
    Main:2)
        { get stack && echo; } | while IFS= read -r line; do log 4242 "E AndroidRuntime: $line"; done
        show Home
        ;;
    esac
}

# The cursor is after the first character until something is typed, so that neither kind of deletion is enough alone.
keys() {
    text=$(get text)
    after=${text#?}
    before=${text%"$after"}
    [ "$(get selected)" ] && before='' after=''
    for key; do
        case $key in
        DEL | 67) before=${before%?} ;;
        FORWARD_DEL | 112) after=${after#?} ;;
        BACK | 4)
            if [ "$(get keyboard)" = true ]; then put keyboard false; elif [ "$(get screen)" = Second ]; then show Main; else show Home; fi
            ;;
        WAKEUP) ;;
        *) numbers "$key" ;;
        esac
    done
    if [ "$(get focused)" = true ]; then put text "$before$after" && put selected ''; fi
}

input() {
    permitted input || return
    verb=$1 && shift
    case $verb:$# in
    tap:2) numbers "$@" && tap "$@" ;;
    swipe:5) numbers "$@" ;;
    keyevent:[1-9]*) keys "$@" ;;
    keycombination:2) if [ "$sdk" -ge 33 ] && [ "$*" = 'CTRL_LEFT A' ]; then put selected all; else reject "$verb $*"; fi ;;
    text:1)
        [ "$(printf %s "$1" | LC_ALL=C command -p tr -d ' -~')" ] && reject "text $1"
        if [ "$(get focused)" = true ]; then put text "$(get text)$(printf %s "$1" | command -p sed 's/%s/ /g')"; fi
        ;;
    *) reject "input $verb $*" ;;
    esac
}

printf '%s\n' "$*" >>"$state/calls"
if [ -s "$state/hang" ]; then
    case $* in *"$(get hang)"*)
        command -p sleep 60 &
        put hanging "$$ $!"
        wait
        ;;
    esac
fi
if [ -s "$state/die" ]; then
    case $* in *"$(get die)"*) put die '' && put gone "$(get absence)" && show Home && exit 255 ;; esac
fi
devices=$(get devices)
if [ -f "$state/gone" ] && [ "$(get gone)" != 0 ]; then
    devices=
    [ -s "$state/gone" ] && put gone $(($(get gone) - 1))
fi
if [ "$*" = devices ]; then
    printf 'List of devices attached\n%s\n\n' "$devices"
    exit
fi
[ "$1" = -s ] || reject "$@"
case $devices in *"$2	device"*) ;; *) echo "adb: device '$2' not found" >&2 && exit 1 ;; esac
shift 2
sdk=$(get sdk) package=$(get package)
case $#:$* in
'3:exec-out screencap -p') get picture ;;
'2:shell '?*)
    # shellcheck disable=SC2123 # Nothing of this machine is a command of the device.
    PATH=$state/nowhere
    eval "$2"
    status=$?
    [ $status != 127 ] || reject "$2"
    exit $status
    ;;
*) reject "$@" ;;
esac
