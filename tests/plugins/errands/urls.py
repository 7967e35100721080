from django.http import JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from saga.flows import registered
from saga.requests import Requests


@csrf_exempt
def start(request, name):
    flow = registered()[name]
    return JsonResponse({"number": Requests(flow).start(flow.model(**request.GET.dict())).number})


urlpatterns = [path("<slug:name>/", start)]
