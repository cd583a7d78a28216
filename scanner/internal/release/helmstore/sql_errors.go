package helmstore

import (
	"context"
	"errors"
	"net"

	"github.com/lib/pq"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// connectionVariable is where Helm, and so the user, gives the connection string.
const connectionVariable = "HELM_DRIVER_SQL_CONNECTION_STRING"

// invalidAuthorization is the class of PostgreSQL's error codes for a login that is refused.
const invalidAuthorization = "28"

// translateError replaces an error of the driver or the server by one that names the next step. It never wraps the
// original, whose text can quote the connection string and its password. For nil it returns nil.
func translateError(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}

	if errors.Is(err, pq.ErrSSLNotSupported) {
		return source.Errorf(report.CodeUnreachable, "Helm's database offers no TLS; check sslmode in %s", connectionVariable)
	}
	if _, isNetwork := errors.AsType[net.Error](err); isNetwork {
		return source.Errorf(report.CodeUnreachable,
			"Helm's database cannot be reached; check the host and port in %s", connectionVariable)
	}
	if fromServer, ok := errors.AsType[*pq.Error](err); ok {
		return translateServerError(fromServer)
	}
	return source.Errorf(report.CodeUnavailable,
		"Helm's database could not be read; check %s, and its TLS settings", connectionVariable)
}

// translateServerError is translateError for an answer of the server. It uses only the error's code.
func translateServerError(err *pq.Error) error {
	if err.Code.Class() == invalidAuthorization {
		return source.Errorf(report.CodeUnauthorized,
			"Helm's database refused the login; check the user and password in %s", connectionVariable)
	}

	switch err.Code.Name() {
	case "insufficient_privilege":
		return source.Errorf(report.CodeForbidden,
			"the role may not read Helm's records; grant it CONNECT, and SELECT on releases_v1 and custom_labels_v1")
	case "invalid_catalog_name", "undefined_table":
		return source.Errorf(report.CodeUnavailable,
			"the database does not exist, or lacks Helm's tables; check its name in %s", connectionVariable)
	default:
		return source.Errorf(report.CodeUnavailable,
			"Helm's database answered with the error %s (%s)", err.Code, err.Code.Name())
	}
}
