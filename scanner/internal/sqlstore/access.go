package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/lib/pq"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// selectAccess returns, for each table on which row-level security binds the role, the role's name and whether its
// policies let it read some rows, and all.
const selectAccess = `
WITH applying AS (
  SELECT polrelid, polpermissive, pg_get_expr(polqual, polrelid) = 'true' AS is_open FROM pg_policy
  WHERE polcmd IN ('r', '*') AND EXISTS (SELECT FROM unnest(polroles) r WHERE CASE r WHEN 0 THEN true ELSE pg_has_role(r, 'USAGE') END)
)
SELECT t, quote_ident(current_user),
  EXISTS (SELECT FROM applying WHERE polrelid = t::regclass AND polpermissive),
  EXISTS (SELECT FROM applying WHERE polrelid = t::regclass AND polpermissive AND is_open)
    AND NOT EXISTS (SELECT FROM applying WHERE polrelid = t::regclass AND NOT polpermissive AND NOT is_open)
FROM unnest(ARRAY['releases_v1', 'custom_labels_v1']) t
WHERE row_security_active(t)`

// checkPolicies fails if row-level security hides every row. Helm turns that on and adds no policy, so any role but the
// tables' owner reads nothing, and gets no error.
func (d *Database) checkPolicies(ctx context.Context) error {
	var remedies []string
	var role string
	err := d.query(ctx, selectAccess, nil, func(rows *sql.Rows) error {
		var table string
		var seesSome, seesAll bool
		err := rows.Scan(&table, &role, &seesSome, &seesAll)

		d.mayHideRows = d.mayHideRows || !seesAll
		if !seesSome {
			remedies = append(remedies, fmt.Sprintf("CREATE POLICY driftscan ON %s FOR SELECT TO %s USING (true);", table, role))
		}
		return err
	})
	if err != nil {
		return err
	}
	if len(remedies) > 0 {
		return source.Errorf(report.CodeForbidden,
			"row-level security hides Helm's records from this role; as the owner of the tables, run: %s", strings.Join(remedies, " "))
	}

	// A policy for some rows can still leave none, which would pass for a cluster without releases.
	seesAny := !d.mayHideRows
	err = d.query(ctx, "SELECT FROM releases_v1 LIMIT 1", nil, func(*sql.Rows) error {
		seesAny = true
		return nil
	})
	if err == nil && !seesAny {
		return source.Errorf(report.CodeForbidden, "the row-level policies on releases_v1 leave this role no record; "+
			"as the owner of the table, run: CREATE POLICY driftscan_all ON releases_v1 FOR SELECT TO %s USING (true);", role)
	}
	return err
}

// explain words an error anew. The driver's and the server's own words can quote the connection string.
func explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}

	refusal, isRefusal := errors.AsType[*pq.Error](err)
	_, isNetwork := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, pq.ErrSSLNotSupported):
		return source.Errorf(report.CodeUnreachable, "Helm's database offers no TLS; check sslmode in HELM_DRIVER_SQL_CONNECTION_STRING")
	case isNetwork:
		return source.Errorf(report.CodeUnreachable, "Helm's database cannot be reached; check the host and port in HELM_DRIVER_SQL_CONNECTION_STRING")
	case !isRefusal:
		return source.Errorf(report.CodeUnavailable, "Helm's database could not be read; check HELM_DRIVER_SQL_CONNECTION_STRING, and its TLS settings")
	case refusal.Code.Class() == "28":
		return source.Errorf(report.CodeUnauthorized, "Helm's database refused the login; check the user and password in HELM_DRIVER_SQL_CONNECTION_STRING")
	}

	switch refusal.Code.Name() {
	case "insufficient_privilege":
		return source.Errorf(report.CodeForbidden, "the role may not read Helm's records; grant it CONNECT, and SELECT on releases_v1 and custom_labels_v1")
	case "invalid_catalog_name", "undefined_table":
		return source.Errorf(report.CodeUnavailable, "the database does not exist, or lacks Helm's tables; check its name in HELM_DRIVER_SQL_CONNECTION_STRING")
	default:
		return source.Errorf(report.CodeUnavailable, "Helm's database answered with the error %s (%s)", refusal.Code, refusal.Code.Name())
	}
}
