"""Secrets that are known by their own shape, or by the command or address that they stand in."""

from typing import NamedTuple


class Shape(NamedTuple):
    kind: str
    hints: tuple[str, ...]  # in lower case; the pattern is tried where one of them starts
    pattern: str  # the secret is its last matched group, or else all of it; compiled when first needed
    is_value: bool  # it may be a variable or a placeholder instead
    back: int  # the pattern may also start this far before the hint


def _token(kind: str, hints: str, pattern: str, back: int = 0) -> Shape:
    return Shape(kind, tuple(hints.split("|")), pattern, False, back)


def _value(kind: str, hints: str, pattern: str, back: int = 0) -> Shape:
    return Shape(kind, tuple(hints.split("|")), pattern, True, back)


_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%3D))"  # of a word, also in escaped JSON or a URL
_BASE64_LINES = r"(?:\s+[A-Z][\w-]+: \S+){0,3}(?:(?:\s|\\[rn])++[A-Za-z0-9+/=]{16,}+)++"
_PREFIXES = (
    "gsk_|xai-|pplx-|lin_api_|ntn_|npm_|hf_|r8_|sbp_|sb_secret_|dop_v1_|doo_v1_|shpat_|shpss_|shpca_|figd_|glsa_|glc_"
    "|dckr_pat_|pscale_pw_|pscale_tkn_|sntrys_|sntryu_|rubygems_|nfp_|rnd_|phx_|pul-|tvly-|pcsk_|lsv2_|xkeysib-"
    "|tskey-|sq0atp-|sq0csp-|hvs.|hvb.|dp.st.|dp.pt.|ops_ey|fm2_|pmak-|nrak-|atatt|pypi-a|nvapi-|cfpat-"
)
_ARGUMENT = r"""(?:\\?"([^"\n]{1,200}?)\\?"|'([^'\n]{1,200})'|(?!-)([^\s"'`]{1,200}))"""

# Commands whose next argument is a secret: how each starts, and what may follow that.
_TAKE_A_SECRET = {
    **{start: start for start in ("vault login", "wandb login", "cargo login", "snyk auth", "bw unlock", "authtoken")},
    **{start: f"{start} [A-Za-z][\\w.:@-]*" for start in ("secrets set", "bw login", "add_user", "change_password")},
    "operator unseal": "operator unseal",
    "cloudflared service install": "cloudflared service install",
    "pypi-token": r"pypi-token\.\w+",
    "http-basic.": r"http-basic\.\S+ \S+",
    "mc alias set": r"mc alias set \S+ \S+ \S+",
}


def _flag(programs: str, flag: str) -> Shape:
    """A short flag means a password to some programs only."""
    names = "|".join(programs.split("|"))
    rest = r"(?:[^\n|;&]|(?<=\\)\n){0,300}?"
    return _value("password", programs, rf"(?<![\w-])(?:{names})[\w.-]{{0,9}}(?=\s){rest}\s{flag}{_ARGUMENT}")


SHAPES = (
    _token(
        "private key",
        "-----begin ",
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        rf"(?:(?:[^-]|-(?!----)){{1,16000}}+-----END [A-Z ]{{1,50}}-----|{_BASE64_LINES})",
    ),
    _token(  # whose start was cut off
        "private key",
        "private key-----",
        r"(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{16,80}+\r?\n){1,60}+(?:[A-Za-z0-9+/=]{1,80}+\r?\n)?"
        r"-----END [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----",
        back=3_000,
    ),
    _token("private key", "age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{40,}"),
    _token("private key", "ls0tls1crudjti", r"LS0tLS1CRUdJTiB(?!DRVJU|QVUJM)[A-Za-z0-9+/=]{60,}"),  # in base64
    _token("GitHub token", "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", rf"{_START}(?:gh[pousr]|github_pat)_\w{{20,}}"),
    _token("GitLab token", "glpat-|glrt-|gldt-|glptt-", rf"{_START}gl\w+-[\w-]{{16,}}"),
    _token("API key", "sk-", rf"{_START}sk-(?:(?:ant|proj|or)-|(?=[\w-]{{0,80}}[A-Za-z0-9]{{16}}))[\w-]{{16,}}"),
    _token(
        "service token",
        _PREFIXES,
        rf"{_START}(?:\w{{2,3}}\.){{0,2}}(?=[\w-]{{0,40}}[A-Za-z0-9]{{20}})(?=[\w-]{{4,60}}\d)[\w+/=-]{{24,}}",
    ),
    _token("service token", "sg.", r"\bSG\.[\w-]{16,}\.[\w-]{16,}"),
    _token(
        "Stripe key",
        "sk_|rk_live_|rk_test_|whsec_",
        rf"{_START}(?:(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{{12,}}|sk_[A-Za-z0-9]{{24,}})",
    ),
    _token("AWS key id", "akia|asia", rf"{_START}A[KS]IA[A-Z0-9]{{16}}(?![A-Za-z0-9])"),
    _token("Google key", "aiza|ya29.|gocspx-", rf"{_START}(?:AIza[\w-]{{30,}}|(?:ya29\.|GOCSPX-)[\w-]{{20,}})"),
    _token("Slack token", "xox|xapp-", rf"{_START}(?:xox[abceprs]|xapp)-[\w-]{{10,}}"),
    _token("Telegram token", ":aa", r"(?<!\d)\d{8,10}:AA[\w-]{33}", back=10),
    _token(
        "webhook",
        "hooks.slack.com/|/api/webhooks/",
        r"(?:hooks\.slack\.com/services|/api/webhooks)/(?=[\w/-]{0,60}\d)([\w/-]{20,})",
    ),
    _token("JSON web token", "eyj", r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    _token("signed URL", "sig=|signature=", r"(?<=[?&-])(?:sig|Signature)=([\w%+/=-]{24,})"),
    _token("token in a URL", "://", r"://(?=[\w-]{0,80}\d)([\w-]{24,200})(?::|:x-oauth-basic)?@"),
    _token(
        "cookie", "cookie:", r"(?i:cookie):[^\n]{0,400}?(?i:sess|sid|auth|token|jwt)[\w.-]{0,30}=([\w%.+/=:-]{16,})"
    ),
    _token(
        "basic credentials",
        "authorization",
        r"(?i:authorization\W{1,9}basic)\s+((?=\w{0,20}[A-Z\d])[A-Za-z0-9+/=]{12,})",
    ),
    _value(
        "password in a URL",
        "://",
        r"://[^\s/:@]{0,100}(?:@[\w.-]{1,60})?:((?!\d{1,5}/)[^\s/]{1,200}|(?![\d$<{])[^\s@]{1,60})@",
    ),
    _value("password in a URL", "@tcp(", r"(?<=\w):([^\s:]{1,80})@tcp\(", back=81),
    _value(
        "token",
        "bearer|authorization",
        r"""(?i:bearer|authorization\W{1,9}(?:token|api-?key|bot))\s{1,80}(?:\\?["'`]|\*\*)?(?=[\w.~+/=-]{0,200}\d|\w{24})([\w.~+/=|-]{12,})""",
    ),
    _value(
        "password", "[redacted]&", r"\[redacted\](&(?![\w.-]{1,40}=|&|amp;)[^\s\"'`;]{1,80})"
    ),  # an earlier release stopped at `&`
    _flag("mysql|mariadb|7z", "-p"),
    _flag("mongo|docker login|podman login|registry login|az login|oc login|cf login|supabase link", "-p ?"),
    _flag("sqlcmd|bcp|mosquitto_|zip|unzip|ipmitool", "-P ?"),
    _flag("redis-cli|valkey-cli", "(?:-a|AUTH|auth) "),
    _flag("ssh-keygen", "-[NP] "),
    _flag("psql", "-W "),  # it takes none, but people try
    _flag("ldap", "-w "),
    _flag("openssl enc|openssl aes", "-k "),
    _flag("gh secret set", "(?:-b|--body)[ =]"),
    _flag("secretsmanager|keyvault secret|ssm put-parameter", "--(?:secret-string|value)[ =]"),
    _flag("kv put|secrets set|create secret", r"(?:--from-literal=)?\w[\w.-]{0,60}="),
    _flag("add-generic-password|add-internet-password", "-w "),
    _flag("nuget push", "-k "),
    _value("token", "<<< ", rf"(?:-stdin|-token|secret|env add|login) [^\n|;&<]{{0,80}}<<< {_ARGUMENT}", back=100),
    _value(
        "token",
        "|".join(_TAKE_A_SECRET),
        rf"\b(?:{'|'.join(_TAKE_A_SECRET.values())})(?: -[\w-]+=\S+){{0,3}} (?![a-z_]+=)"
        rf"(?=\S{{0,80}}[\d-]|(?!first|again|command)\S{{5,80}}(?<![.,:!?s])(?<!ed)(?:`|$| ?[;&|\n])){_ARGUMENT}",
    ),
    _flag("curl|wget", r"""(?:-u ?|--user[ =]|--proxy-user )["']?[\w.@+-]{1,80}:"""),
    _flag("http |https ", r"""(?:-a|--auth) ["']?[\w.@+-]{1,80}:"""),
    _flag("smbclient|rpcclient", r"""-U ["']?[\w.@\\/-]{1,80}%"""),
    _flag("xfreerdp", "/p:"),
    _value("password", " -u ", rf" -u [\w.@-]{{1,80}} -p (?![\d.:]+\b)(?=\S{{0,40}}\d){_ARGUMENT}"),
    _value("password", "auth=(|basicauth(", r"""\w+=?\(["'][^"'\n]{1,80}["'], ?["']([^"'\n]{1,200})["']"""),
    _value("password", ":5432:", r":5432:[\w*-]{1,60}:[\w*.@-]{1,60}:(\S{1,200})"),  # a line of .pgpass
    _value("password", "sshpass", rf"sshpass\s+-p ?{_ARGUMENT}"),
    _value(
        "password",
        "htpasswd",
        rf"htpasswd -(?=\w{{0,5}}b)(?:\w{{0,5}}n\w{{0,5}}|\w{{1,6}} \S{{1,200}}) \S{{1,80}} {_ARGUMENT}",
    ),
    _value("password", "net user ", rf"net user \S{{1,80}} (?!/){_ARGUMENT}(?= /|\s*$)"),
    _value("password", "sqlplus|:thin:", r"(?:sqlplus (?:-\w )?|:thin:)\w{1,40}/([^\s@]{1,80})"),
    _value("password", "-pass", rf"-pass(?:in|out)? pass:{_ARGUMENT}"),
    _value(
        "password",
        "convertto-securestring",
        rf"(?i:convertto-securestring(?: -string| -asplaintext| -force){{0,3}}) {_ARGUMENT}",
    ),
    _value("password", "identified ", r"""(?i:identified (?:with \w{1,40} )?by) ["']([^"'\n]{1,200})["']"""),
    _value(
        "password",
        "sudo -s|--password-stdin|chpasswd|--with-token|secret put|secret set|env add|login -",
        rf"(?:echo(?: -n)?|printf(?: '%s')?) {_ARGUMENT} ?\|[^\n|]{{0,200}}?"
        r"(?:sudo -S|--password-stdin|chpasswd|--with-token|secret [ps][ue]t|env add|login -(?!\S))",
        back=400,
    ),
)
