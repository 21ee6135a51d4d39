"""Check digits. Each function takes an identifier's letters and digits, in upper case."""

import hashlib
from collections.abc import Iterable

_IBAN_COUNTRIES = {
    15: "NO",
    16: "BE",
    18: "DK FI FK FO GL NL SD",
    19: "MK SI",
    20: "AT BA EE KZ LT LU MN XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ OM SO TL",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "LY PT ST",
    26: "IS TR",
    27: "BI DJ FR GR IT MC MR SM",
    28: "AL AZ BY CY DO GT HU LB NI PL SV",
    29: "BR EG PS QA UA",
    30: "JO KW MU",
    31: "MT SC",
    32: "LC",
    33: "RU",
}
IBAN_LENGTHS = {code: size for size, codes in _IBAN_COUNTRIES.items() for code in codes.split()}
_BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
_VERHOEFF_STEP = (1, 5, 7, 6, 2, 8, 3, 0, 9, 4)


def _weighted(digits: str, weights: Iterable[int]) -> int:
    return sum(int(digit) * weight for digit, weight in zip(digits, weights, strict=False))


def luhn(number: str) -> bool:
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in number[-2::-2])
    return (sum(doubled) + sum(map(int, number[::-2]))) % 10 == 0


def iban(code: str) -> bool:
    return int("".join(str(int(each, 36)) for each in code[4:] + code[:4])) % 97 == 1


def aadhaar(number: str) -> bool:
    """Verhoeff's scheme: a product in the symmetries of a pentagon."""
    check = 0
    for position, character in enumerate(reversed(number)):
        digit = int(character)
        for _ in range(position % 8):
            digit = _VERHOEFF_STEP[digit]
        turn = (check - digit if check >= 5 else check + digit) % 5
        check = turn + 5 * ((check >= 5) != (digit >= 5))
    return check == 0


def nhs(number: str) -> bool:
    return _weighted(number, range(10, 0, -1)) % 11 == 0


def spanish_id(code: str) -> bool:
    number = code[:-1].translate(str.maketrans("XYZ", "012"))
    return "TRWAGMYFPDXBNJZSQVHLCKE"[int(number) % 23] == code[-1]


def french_nir(code: str) -> bool:
    number = code[:13].replace("2A", "19").replace("2B", "18")
    return 97 - int(number) % 97 == int(code[13:])


def pesel(number: str) -> bool:
    return _weighted(number, (1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1)) % 10 == 0


def personnummer(number: str) -> bool:
    return luhn(number[-10:])


def cpf(number: str) -> bool:
    checks = (_weighted(number, range(size + 1, 1, -1)) * 10 % 11 % 10 for size in (9, 10))
    return "".join(map(str, checks)) == number[9:]


def chinese_id(code: str) -> bool:
    total = _weighted(code, (2 ** (17 - position) for position in range(17)))
    return "10X98765432"[total % 11] == code[-1]


def turkish_id(number: str) -> bool:
    tenth = _weighted(number, (7, -1, 7, -1, 7, -1, 7, -1, 7)) % 10
    return f"{tenth}{sum(map(int, number[:10])) % 10}" == number[9:]


def bitcoin(address: str) -> bool:
    """Base58Check. This one takes the address as it is written."""
    number = 0
    for character in address:
        number = number * 58 + _BASE58.index(character)
    payload = number.to_bytes(26)[1:]
    return hashlib.sha256(hashlib.sha256(payload[:-4]).digest()).digest()[:4] == payload[-4:]
