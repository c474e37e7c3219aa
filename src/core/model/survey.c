#include "core/model/survey.h"

bool proviso_holds(const struct proviso *proviso, const struct survey *survey,
		   const struct routes *routes)
{
	bool used = survey->users.count > 0 || survey->octets > proviso->octets_max;

	if (proviso->unused && used && (survey->link_up || !proviso->unless_down))
		return false;
	return !(proviso->spares_bond && survey->last_member) &&
	       !routes_cost(routes, proviso->effects);
}
