//! Numbers are exact, in the strict reader and in the lenient one.

use std::fmt::Debug;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rust_decimal::Decimal;
use typed_llm::{LlmOutput, parse};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// What both readers make of `number`.
fn read<T: LlmOutput + PartialEq + Debug>(number: &str) -> Option<T> {
    let [clean, loose] = ["", ","]
        .map(|comma| parse::<[T; 1]>(&format!("[{number}{comma}]")).ok().map(|[value]| value));
    assert_eq!(clean, loose, "{number}");
    clean
}

#[test]
fn integers_reach_their_bounds_and_no_further() {
    assert_eq!(read(&u128::MAX.to_string()), Some(u128::MAX));
    assert_eq!(read(&i128::MIN.to_string()), Some(i128::MIN));
    assert_eq!(read("1.8446744073709551615e19"), Some(u64::MAX));
    assert_eq!(read::<u128>("340282366920938463463374607431768211456"), None);
    assert_eq!(read::<i128>("-170141183460469231731687303715884105729"), None);
    assert_eq!(read::<u64>("18446744073709551616"), None);
    assert_eq!(read::<u8>("-1"), None);
    assert_eq!(read::<std::num::NonZeroI8>("0"), None);
}

#[test]
fn decimals_never_pass_through_a_float() {
    for text in ["0.1000000000000000000000000001", "79228162514264337593543950335", "12.50"] {
        assert_eq!(read::<Decimal>(text).unwrap().to_string(), text);
    }
    assert_eq!(read::<Decimal>("\"1,234.50\"").unwrap().to_string(), "1234.50");
    assert_eq!(read::<Decimal>("15e-1").unwrap().to_string(), "1.5");
    assert_eq!(read::<Decimal>("0.10000000000000000000000000001"), None);
    assert_eq!(read::<Decimal>("1e999999999"), None);
}

#[test]
fn untyped_json_loses_no_digit_of_an_integer() {
    use serde_json::{Value, json, value::RawValue};
    assert_eq!(read("18446744073709551615"), Some(json!(u64::MAX)));
    assert_eq!(read("-9223372036854775808"), Some(json!(i64::MIN)));
    assert_eq!(read("602214076000000000000000"), Some(json!(6.022_140_76e23)));
    for long in ["18446744073709551617", "-9223372036854775809", "123456789012345678901234567890"] {
        assert_eq!(read::<Value>(long), None);
        let reply = format!(r#"{{"id":{long}}}"#);
        assert!(parse::<Value>(&reply).unwrap_err().to_string().contains(long));
        assert_eq!(parse::<Box<RawValue>>(&reply).unwrap().get(), reply);
    }
}

#[test]
fn an_f32_is_rounded_once() {
    assert_eq!(read("1.00000005960464477539062500000001"), Some(1.000_000_1_f32));
    assert_eq!(read::<f32>("1e39"), None);
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn floats_round_as_str_parse_does(text in "-?(0|[1-9][0-9]{0,20})(\\.[0-9]{1,22})?([eE][-+]?[0-9]{1,2})?") {
        prop_assert_eq!(read::<f64>(&text).map(f64::to_bits), text.parse::<f64>().ok().map(f64::to_bits));
        prop_assert_eq!(read::<f32>(&text), text.parse().ok().filter(|value: &f32| value.is_finite()));
    }

    #[test]
    fn integers_read_back(value: i128, shift in 0..127_u32) {
        let value: i128 = value >> shift;
        prop_assert_eq!(read(&value.to_string()), Some(value));
        prop_assert_eq!(read(&format!("\"{value}.00\"")), Some(value));
        prop_assert_eq!(read::<i64>(&value.to_string()), i64::try_from(value).ok());
    }
}
