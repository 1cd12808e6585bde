//! Linux's keys, and the names that Android's generic key layout gives them.

use tracelode_core::trace::Event;

use crate::input_log::{event, key_event};

/// Runs of consecutive codes. A key is `LINUX=ANDROID`, or one name if both use it. Linux's `HOME` is `MOVE_HOME` in
/// the generic layout, but the home button on the phones and emulators that send it.
const RUNS: [(u16, &str); 18] = [
    (
        1,
        "ESC=ESCAPE 1 2 3 4 5 6 7 8 9 0 MINUS EQUAL=EQUALS BACKSPACE=DEL TAB Q W E R T Y U I O P \
         LEFTBRACE=LEFT_BRACKET RIGHTBRACE=RIGHT_BRACKET ENTER LEFTCTRL=CTRL_LEFT A S D F G H J K L SEMICOLON \
         APOSTROPHE GRAVE LEFTSHIFT=SHIFT_LEFT BACKSLASH Z X C V B N M COMMA DOT=PERIOD SLASH RIGHTSHIFT=SHIFT_RIGHT \
         KPASTERISK=NUMPAD_MULTIPLY LEFTALT=ALT_LEFT SPACE CAPSLOCK=CAPS_LOCK F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 \
         NUMLOCK=NUM_LOCK SCROLLLOCK=SCROLL_LOCK KP7=NUMPAD_7 KP8=NUMPAD_8 KP9=NUMPAD_9 KPMINUS=NUMPAD_SUBTRACT \
         KP4=NUMPAD_4 KP5=NUMPAD_5 KP6=NUMPAD_6 KPPLUS=NUMPAD_ADD KP1=NUMPAD_1 KP2=NUMPAD_2 KP3=NUMPAD_3 KP0=NUMPAD_0 \
         KPDOT=NUMPAD_DOT",
    ),
    (87, "F11 F12"),
    (96, "KPENTER=NUMPAD_ENTER RIGHTCTRL=CTRL_RIGHT KPSLASH=NUMPAD_DIVIDE SYSRQ RIGHTALT=ALT_RIGHT"),
    (
        102,
        "HOME UP=DPAD_UP PAGEUP=PAGE_UP LEFT=DPAD_LEFT RIGHT=DPAD_RIGHT END=MOVE_END DOWN=DPAD_DOWN \
         PAGEDOWN=PAGE_DOWN INSERT DELETE=FORWARD_DEL",
    ),
    (113, "MUTE=VOLUME_MUTE VOLUMEDOWN=VOLUME_DOWN VOLUMEUP=VOLUME_UP POWER"),
    (125, "LEFTMETA=META_LEFT RIGHTMETA=META_RIGHT COMPOSE=MENU STOP=MEDIA_STOP"),
    (139, "MENU CALC=CALCULATOR"),
    (142, "SLEEP WAKEUP"),
    (158, "BACK FORWARD"),
    (
        163,
        "NEXTSONG=MEDIA_NEXT PLAYPAUSE=MEDIA_PLAY_PAUSE PREVIOUSSONG=MEDIA_PREVIOUS STOPCD=MEDIA_STOP \
         RECORD=MEDIA_RECORD REWIND=MEDIA_REWIND PHONE=CALL",
    ),
    (172, "HOMEPAGE=HOME"),
    (207, "PLAY=MEDIA_PLAY FASTFORWARD=MEDIA_FAST_FORWARD"),
    (212, "CAMERA"),
    (217, "SEARCH"),
    (224, "BRIGHTNESSDOWN=BRIGHTNESS_DOWN BRIGHTNESSUP=BRIGHTNESS_UP MEDIA=HEADSETHOOK"),
    (353, "SELECT=DPAD_CENTER"),
    (580, "APPSELECT=APP_SWITCH"),
    (582, "VOICECOMMAND=VOICE_ASSIST"),
];

/// Takes getevent's label or its four hex digits. A key that only a device's own layout can name is a `linux_key`.
pub fn press(word: &str) -> Event {
    let (code, label) = (u16::from_str_radix(word, 16).ok(), word.strip_prefix("KEY_"));
    let mut keys = RUNS.into_iter().flat_map(|(first, names)| (first..).zip(names.split(' ')));
    let known = keys.find_map(|(number, names)| {
        let (linux, android) = names.split_once('=').unwrap_or((names, names));
        (code == Some(number) || label == Some(linux)).then(|| key_event(android))
    });
    known.unwrap_or_else(|| event("linux_key", Some(word)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input_log::testing::spell;

    #[test]
    fn labels_and_codes_give_the_same_key() {
        for (label, code, name) in [
            ("KEY_3", "0004", "KEYCODE_3"),
            ("KEY_BACKSPACE", "000e", "DEL"),
            ("KEY_KPDOT", "0053", "NUMPAD_DOT"),
            ("KEY_POWER", "0074", "POWER"),
            ("KEY_BACK", "009e", "BACK"),
            ("KEY_APPSELECT", "0244", "APP_SWITCH"),
        ] {
            assert_eq!([label, code].map(|word| spell(&press(word))), [0; 2].map(|_| format!("key {name}")));
        }
        assert_eq!(spell(&press("02f0")), "linux_key 02f0");
    }
}
