from adversaries.models.redaction import without_secrets as without_secrets
