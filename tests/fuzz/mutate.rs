//! Small changes to bytes, to text and to trees of JSON or TOML.

use fastrand::Rng;
use serde_json::{Value, json};

const FLOATS: [f32; 16] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    3.0,
    1e-4,
    1e-20,
    1e-42,
    1e4,
    1e12,
    -1e19,
    f32::MAX,
    f32::MIN,
    f32::INFINITY,
    f32::NAN,
];
const INTEGERS: [u32; 14] =
    [0, 1, 2, 3, 4, 7, 17, 99, 256, 0xffff, 1 << 23, 0x7fff_ffff, 1 << 31, u32::MAX];

/// Four bytes that are an edge case, as a float or as an integer.
pub fn word(random: &mut Rng) -> u32 {
    match random.u8(..5) {
        0..3 => random.choice(FLOATS).unwrap().to_bits(),
        _ => random.choice(INTEGERS).unwrap(),
    }
}

/// Changes bytes and keeps their number.
pub fn in_place(bytes: &mut [u8], random: &mut Rng) {
    let Some(last) = bytes.len().checked_sub(4) else { return };
    // Favor the start, where headers keep their counts.
    let at =
        if random.u8(..4) == 0 { random.usize(..=last.min(80)) } else { random.usize(..=last) };
    let length = random.usize(1..=(bytes.len() - at).min(24));
    match random.u8(..8) {
        0 => bytes[at] = random.u8(..),
        1 => bytes[at] ^= 1 << random.u8(..8),
        2 => bytes[at] = bytes[at].wrapping_add_signed(random.i8(-2..=2)),
        3 => bytes[at..][..length].fill(random.choice([0, 0xff]).unwrap()),
        4 => {
            let from = random.usize(..=bytes.len() - length);
            bytes.copy_within((from & !3)..(from & !3) + length, at & !3);
        }
        5 => bytes[at..][..4].copy_from_slice(&word(random).to_le_bytes()),
        _ => bytes[at & !3..][..4].copy_from_slice(&word(random).to_le_bytes()),
    }
}

pub fn bytes(bytes: &mut Vec<u8>, random: &mut Rng) {
    let at = random.usize(..=bytes.len());
    let span = at..(at + random.usize(1..40)).min(bytes.len());
    match random.u8(..16) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(span)),
        2 => {
            let (copy, to) = (bytes[span].to_vec(), random.usize(..=bytes.len()));
            bytes.splice(to..to, copy);
        }
        _ => in_place(bytes, random),
    }
}

/// Mostly replaces, drops or repeats whole words and lines.
pub fn text(text: &mut Vec<u8>, random: &mut Rng) {
    const WORDS: &str = "0 1 2 -1 -4 0.5 255 1e-44 1e19 3e38 -3e38 1e999 nan inf 4294967296 \
                         -9223372036854775808 0,5 + . \\ # \" é \u{feff} \0";
    let ends: &[u8] = if random.u8(..4) == 0 { b"\n" } else { b" \n/,=[]" };
    let mut parts: Vec<Vec<u8>> =
        text.split_inclusive(|it| ends.contains(it)).map(Into::into).collect();
    if parts.is_empty() || random.u8(..6) == 0 {
        return bytes(text, random);
    }
    let [at, other] = [(); 2].map(|()| random.usize(..parts.len()));
    match random.u8(..6) {
        0 => drop(parts.remove(at)),
        1 => parts.insert(at, parts[other].clone()),
        2 => parts[at] = parts[other].clone(),
        _ => {
            let word = random.choice(Vec::from_iter(WORDS.split(' '))).unwrap();
            let end = parts[at].len() - 1;
            parts[at].splice(..end, word.bytes());
        }
    }
    *text = parts.concat();
}

/// Changes, drops or repeats one value. New values and keys are copied from `donor`.
pub fn tree(tree: &mut Value, donor: &Value, random: &mut Rng) {
    let (own, donated) = (pointers(tree), pointers(donor));
    let Some(pointer) = random.choice(&own) else { return };
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    let kind = random.u8(..10);
    if kind < 3 {
        // Add or remove an entry. One from a table or list of the same name is likely to be valid here.
        let name = parent.rsplit('/').find(|name| name.parse::<usize>().is_err()).unwrap();
        let has_same_parent = |it: &&String| {
            it.rsplit('/').skip(1).find(|it| it.parse::<usize>().is_err()) == Some(name)
        };
        let entry = random.choice(Vec::from_iter(donated.iter().filter(has_same_parent)));
        let entry = entry.and_then(|it| Some((it.rsplit('/').next()?, donor.pointer(it)?.clone())));
        match (tree.pointer_mut(parent), entry.filter(|_| kind > 0)) {
            (Some(Value::Object(fields)), Some((key, value))) => {
                drop(fields.insert(key.into(), value))
            }
            (Some(Value::Array(items)), Some((_, value))) => items.push(value),
            (Some(Value::Object(fields)), None) => drop(fields.remove(key)),
            (Some(Value::Array(items)), None) => drop(items.remove(key.parse().unwrap())),
            _ => {}
        }
        return;
    }
    let Some(value) = tree.pointer_mut(pointer) else { return };
    let float = |random: &mut Rng| json!(random.choice(&FLOATS[..14]).unwrap());
    *value = match &*value {
        Value::Number(number) => match (number.as_u64(), random.u8(..8)) {
            (Some(number), 0..3) => json!(number.saturating_add_signed(random.i64(-4..=4))),
            (Some(_), 3..6) => json!(random.choice(INTEGERS).unwrap()),
            (Some(_), 6) => json!(random.choice([u64::MAX / 8 + 1, i64::MAX as u64, u64::MAX])),
            _ => float(random),
        },
        Value::Bool(is) => json!(!is),
        Value::Array(items) if items.iter().all(Value::is_number) && random.bool() => {
            json!(vec![float(random); items.len()])
        }
        _ => {
            let same_key =
                donated.iter().filter(|it| kind == 9 || it.rsplit('/').next() == Some(key));
            let donated = random.choice(Vec::from_iter(same_key)).and_then(|it| donor.pointer(it));
            donated.cloned().unwrap_or_default()
        }
    };
}

/// The JSON pointer of every value but the root.
pub fn pointers(value: &Value) -> Vec<String> {
    fn add(value: &Value, pointer: &str, all: &mut Vec<String>) {
        let children: Vec<_> = match value {
            Value::Array(items) => {
                items.iter().enumerate().map(|(i, it)| (i.to_string(), it)).collect()
            }
            Value::Object(fields) => fields.iter().map(|(key, it)| (key.clone(), it)).collect(),
            _ => Vec::new(),
        };
        for (key, child) in children {
            let pointer = format!("{pointer}/{key}");
            add(child, &pointer, all);
            all.push(pointer);
        }
    }
    let mut all = Vec::new();
    add(value, "", &mut all);
    all
}
