package helmstore

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// selectAccess returns a row for each of Helm's tables on which row-level security binds the role. Its columns are the
// table, the role's quoted name, whether the policies let the role read some rows, and whether they let it read all.
//
// A policy applies if it is for SELECT or ALL, and for PUBLIC (role 0) or a role that this one has. A row is visible if
// any permissive policy allows it, and every restrictive one does.
const selectAccess = `
WITH applying AS (
  SELECT polrelid, polpermissive, pg_get_expr(polqual, polrelid) = 'true' AS is_open FROM pg_policy
  WHERE polcmd IN ('r', '*')
    AND EXISTS (SELECT FROM unnest(polroles) r WHERE CASE r WHEN 0 THEN true ELSE pg_has_role(r, 'USAGE') END)
)
SELECT t, quote_ident(current_user),
  EXISTS (SELECT FROM applying WHERE polrelid = t::regclass AND polpermissive),
  EXISTS (SELECT FROM applying WHERE polrelid = t::regclass AND polpermissive AND is_open)
    AND NOT EXISTS (SELECT FROM applying WHERE polrelid = t::regclass AND NOT polpermissive AND NOT is_open)
FROM unnest(ARRAY['releases_v1', 'custom_labels_v1']) t
WHERE row_security_active(t)`

// checkPolicies fails if row-level security hides all of Helm's rows from the role, and notes if it may hide some.
//
// Helm turns row-level security on and adds no policy, so any role but the tables' owner reads no rows, and gets no error.
// That would look like a cluster without releases. See
// https://github.com/helm/helm/blob/v3.22.1/pkg/storage/driver/sql.go#L162
func (d *database) checkPolicies(ctx context.Context) error {
	var role string
	var remedies []string
	err := d.query(ctx, selectAccess, nil, func(rows *sql.Rows) error {
		var table string
		var seesSome, seesAll bool
		if err := rows.Scan(&table, &role, &seesSome, &seesAll); err != nil {
			return err
		}

		if !seesAll {
			d.mayHideRows = true
		}
		if !seesSome {
			remedies = append(remedies, fmt.Sprintf("CREATE POLICY driftscan ON %s FOR SELECT TO %s USING (true);", table, role))
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(remedies) > 0 {
		return source.Errorf(report.CodeForbidden,
			"row-level security hides Helm's records from this role; as the owner of the tables, run: %s",
			strings.Join(remedies, " "))
	}

	// A policy for some rows can still leave none. This also fails early if the table is missing or may not be read.
	seesRecord, err := d.seesAnyRecord(ctx)
	if err != nil {
		return err
	}
	if d.mayHideRows && !seesRecord {
		return source.Errorf(report.CodeForbidden, "the row-level policies on releases_v1 leave this role no record; "+
			"as the owner of the table, run: CREATE POLICY driftscan_all ON releases_v1 FOR SELECT TO %s USING (true);", role)
	}
	return nil
}

// seesAnyRecord reports whether the role can read at least one record.
func (d *database) seesAnyRecord(ctx context.Context) (bool, error) {
	found := false
	err := d.query(ctx, "SELECT FROM releases_v1 LIMIT 1", nil, func(*sql.Rows) error {
		found = true
		return nil
	})
	return found, err
}
